// The Rules page: clicks that change its link, and the hour picker.
(() => {
  const change = (data) => window.dash_clientside.set_props("rules-change", { data });
  const byId = (id) => document.getElementById(id);

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // The picker answers at once, and tells the server afterwards.
  let slots = null; // what draw_map sent
  let picked = null; // the first and last place, which may go round the end; null for all
  let anchor = null; // where a drag began
  let awaited = null; // the span last sent, until the link has it

  const size = () => slots.ticks.length;
  const round = (place) => (place + size()) % size();
  const isPicked = (place) => picked && round(place - picked[0]) <= round(picked[1] - picked[0]);
  const ends = () => [...new Set(picked ?? [])];

  function paint() {
    const picker = byId("rules-picker");
    picker.querySelectorAll(".slot").forEach((button, place) => {
      button.ariaPressed = Boolean(isPicked(place));
      button.tabIndex = place === (picked?.[0] ?? 0) ? 0 : -1;
      if (!button.tabIndex && document.activeElement.matches(".slot")) button.focus();
    });
    picker.firstChild.firstChild.ariaPressed = !picked;
    const names = ends().map((place) => slots.labels[place]);
    byId("rules-stepper").querySelector("output").value = names.join(" to ") || slots.all;
  }

  function pick(places) {
    // The findings above must not shrink, or the picker would move from under the pointer.
    const findings = byId("rules-findings");
    findings.style.minHeight = `${findings.offsetHeight}px`;
    picked = places;
    awaited = ends().map((place) => place + slots.first).join("-");
    paint();
    change({ [slots.field]: awaited });
  }

  function step(by) {
    if (byId("rules-follow-on")) return; // Follow-on rules have no hours.
    const busiest = slots.rules.indexOf(Math.max(...slots.rules));
    pick(picked ? picked.map((place) => round(place + by)) : [busiest, busiest]);
  }

  function slotButton(tick, place) {
    const count = slots.rules[place];
    const title = `${slots.labels[place]}: ${count} ${count === 1 ? "rule" : "rules"}`;
    const button = element("button", { className: "slot", title, ariaLabel: title }, tick);
    button.style.setProperty("--share", count / Math.max(1, ...slots.rules));
    button.onclick = (event) => {
      if (event.shiftKey && picked) pick([picked[0], place]);
      else pick(ends().join() === String(place) ? null : [place, place]);
    };
    button.onpointerdown = (event) => (anchor = event.button ? null : place);
    button.onpointerenter = () => {
      if (anchor === null) return;
      picked = [Math.min(anchor, place), Math.max(anchor, place)];
      paint();
    };
    return button;
  }

  function build() {
    byId("rules-findings").style.minHeight = "";
    const button = (text, ariaLabel, onclick) =>
      element("button", { className: "chip", ariaLabel, onclick }, text);
    const all = button(slots.all, slots.all, () => pick(null));
    const lead = element("div", { className: "lead quiet" }, all, `Rules by ${slots.by}`);
    byId("rules-picker").replaceChildren(lead, ...slots.ticks.map(slotButton));
    byId("rules-stepper").replaceChildren(
      button("←", `Previous ${slots.by}`, () => step(-1)),
      element("output"),
      button("→", `Next ${slots.by}`, () => step(1)),
    );
  }

  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, (event) => {
      const start = byId("rules-picker")?.querySelectorAll(".slot")[anchor];
      anchor = null;
      if (start && start !== event.target && picked) pick(picked); // Otherwise it is a click.
    });
  }

  addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const hasKeys = "input, [role=slider], [role=dialog], .grid";
    const { target } = event;
    const scrolls = target.matches(".scrolls") && target.scrollWidth > target.clientWidth;
    if (!by || scrolls || event.altKey || event.metaKey || event.ctrlKey) return;
    const isCovered = new URLSearchParams(location.search).has("rule");
    if (!byId("rules-picker")?.firstChild || isCovered || target.closest(hasKeys)) return;
    event.preventDefault();
    if (event.shiftKey && picked) pick([picked[0], round(picked[1] + by)]);
    else step(by);
  });

  addEventListener("click", (event) => {
    const button = event.target.closest("[data-change]");
    if (!button) return;
    awaited = null;
    change(JSON.parse(button.dataset.change));
  });

  // Each of these clears the event that it was called with.
  const opens = (toChange) => (event) => {
    if (event) change(toChange(event));
    return null;
  };

  window.dash_clientside = {
    ...window.dash_clientside,
    rules: {
      openRow: opens(({ rowId }) => ({ rule: rowId })),
      openFollowOn: opens(({ rowId }) => ({ follow: rowId })),
      openDay: opens(({ points }) => ({ day: points[0].text })),
      openPoint: opens(({ points: [{ customdata, text }] }) =>
        customdata ? { involving: [customdata] } : { rule: text },
      ),

      followDrawer(isOpen, view) {
        const { triggered_id } = window.dash_clientside.callback_context;
        const [field] = view.fields;
        if (!triggered_id.endsWith("-drawer")) return Boolean(view.values[field]);
        if (!isOpen) change({ [field]: null });
        return window.dash_clientside.no_update;
      },

      drawPicker(sent, view) {
        if (!sent || !byId("rules-picker")) return;
        const isNew = JSON.stringify(sent) !== JSON.stringify(slots);
        slots = sent;
        if (isNew || !byId("rules-picker").firstChild) {
          awaited = null;
          build();
        }
        const span = view.values[slots.field] ?? "";
        // An answer to an earlier key press must not undo a later one.
        if (awaited === null || awaited === span) {
          const places = span.split("-").map((each) => each - slots.first);
          picked = span ? [places[0], places.at(-1)] : null;
          awaited = null;
        }
        paint();
      },
    },
  };

  window.dashMantineFunctions = {
    ...window.dashMantineFunctions,
    asPercent: (share) => `${Math.round(share * 100)}%`,
  };

  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    statusClass: (status) => `status ${status?.replaceAll(" ", "-")}`,
    span(format, low, high, digits) {
      const [from, to] = [low, high].map((value) => format(value, digits));
      return from === to ? from : `${from.replace("%", "")}–${to}`;
    },
  };
})();
