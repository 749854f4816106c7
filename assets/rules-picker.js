// The Rules page's hour picker. It answers at once, and tells the server afterwards.
(() => {
  const byId = (id) => document.getElementById(id);

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }
  const chip = (text, onclick, ariaLabel = null) =>
    element("button", { className: "chip", onclick, ariaLabel }, text);

  let slots = null; // see pages/rules/picker.py
  let picked = null; // the first and last place, which may go round the end; null for all
  let anchor = null; // where a drag began

  const size = () => slots.ticks.length;
  const round = (place) => (place + size()) % size();
  const covers = (span, place) => span && round(place - span[0]) <= round(span[1] - span[0]);
  const whole = () => slots.ranges[0][1]; // null, unless a guest was given only some slots
  const isOffered = (span) => slots.offered.every((is, place) => is || !covers(span, place));
  const ends = () => [...new Set(picked ?? [])];

  function paint() {
    for (const [place, button] of byId("rules-picker").querySelectorAll(".slot").entries()) {
      button.ariaPressed = Boolean(covers(picked, place));
      button.tabIndex = place === (picked?.[0] ?? 0) ? 0 : -1;
      if (!button.tabIndex && document.activeElement.matches(".slot")) button.focus();
    }
    slots.ranges.forEach(([, places], at) => {
      byId("rules-ranges").children[at].ariaPressed = String(places) === String(picked);
    });
    const [first, last] = ends();
    const span = [slots.starts[first], slots.endings[last]].filter(Boolean).join(" to ");
    byId("rules-stepper")?.querySelector("output").replaceChildren(span || slots.ranges[0][0]);
  }

  // While one tab replaces another, the picker can be on the page without its findings.
  function holdFindings(isHeld) {
    const findings = document.querySelector(".findings");
    if (findings) findings.style.minHeight = isHeld ? `${findings.offsetHeight}px` : "";
  }

  function pick(places) {
    if (!isOffered(places)) return;
    // The findings above must not shrink, or the picker would move from under the pointer.
    holdFindings(true);
    picked = places;
    const span = ends().map((place) => place + slots.first).join("-");
    paint();
    window.dash_clientside.view.change({ [slots.field]: span });
  }

  function step(by) {
    const busiest = slots.counts.indexOf(Math.max(...slots.counts));
    const isWhole = !picked || String(picked) === String(whole());
    pick(isWhole ? [busiest, busiest] : picked.map((place) => round(place + by)));
  }

  function slotButton(tick, place) {
    const count = slots.counts[place];
    const title = `${slots.labels[place]}: ${count} ${slots.thing}${count === 1 ? "" : "s"}`;
    const button = element("button", { className: "slot", title, ariaLabel: title }, tick);
    button.disabled = !slots.offered[place];
    if (button.disabled) button.title = button.ariaLabel = `${slots.labels[place]}: not shared`;
    button.style.setProperty("--share", count / Math.max(1, ...slots.counts));
    button.onclick = (event) => {
      if (event.shiftKey && picked) pick([picked[0], place]);
      else pick(ends().join() === String(place) ? whole() : [place, place]);
    };
    button.onpointerdown = (event) => (anchor = event.button ? null : place);
    button.onpointerenter = () => {
      const dragged = [Math.min(anchor, place), Math.max(anchor, place)];
      if (anchor === null || !isOffered(dragged)) return;
      picked = dragged;
      paint();
    };
    return button;
  }

  function build() {
    holdFindings(false);
    const lead = element("div", { className: "lead quiet" }, `${slots.thing}s by ${slots.by}`);
    byId("rules-picker").classList.toggle("compact", slots.isCompact);
    byId("rules-picker").replaceChildren(lead, ...slots.ticks.map(slotButton));
    byId("rules-ranges").replaceChildren(
      ...slots.ranges.map(([name, places]) => chip(name, () => pick(places))),
    );
    byId("rules-stepper")?.replaceChildren(
      chip("←", () => step(-1), `Previous ${slots.by}`),
      element("output"),
      chip("→", () => step(1), `Next ${slots.by}`),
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
    const hasKeys = "input, [role=slider], [role=dialog], [role=tab], .grid";
    const { target } = event;
    const scrolls = target.matches(".scrolls") && target.scrollWidth > target.clientWidth;
    if (!by || scrolls || event.altKey || event.metaKey || event.ctrlKey) return;
    const isCovered = /[?&](rule|members)=/.test(location.search);
    if (!byId("rules-picker")?.firstChild || isCovered || target.closest(hasKeys)) return;
    event.preventDefault();
    if (event.shiftKey && picked) pick([picked[0], round(picked[1] + by)]);
    else step(by);
  });

  function draw(sent, view) {
    if (!sent || !byId("rules-picker")) return;
    const isNew = JSON.stringify(sent) !== JSON.stringify(slots);
    slots = sent;
    if (isNew || document.querySelector("#rules-picker:empty, #rules-stepper:empty")) build();
    const span = view.values[slots.field] ?? "";
    // An answer to an earlier key press must not undo a later one.
    if (isNew || window.dash_clientside.view.isAnswered(view)) {
      const places = span.split("-").map((each) => each - slots.first);
      picked = span ? [places[0], places.at(-1)] : null;
    }
    paint();
  }

  window.dash_clientside = { ...window.dash_clientside, rulesPicker: { draw } };
})();
