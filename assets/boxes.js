// Boxes that are typed in (components/controls/boxes.py). None is rewritten while it has the focus,
// and text that cannot be used stays, with the reason below it.
window.boxes = (() => {
  const PAUSE_MS = 600; // in typing, after which a mistake is pointed out
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const inputOf = (id) => document.getElementById(window.dash_component_api.stringifyId(id));
  const idOf = ({ id }) => (id.startsWith("{") ? JSON.parse(id) : id);
  const isBox = (id) => layoutOf(id)?.type === "TextInput";

  function layoutOf(id) {
    try {
      return window.dash_component_api.getLayout(id);
    } catch {
      return null; // It is not on the page.
    }
  }

  function dateProblem(text, { min, max }) {
    // Date alone would take 31 February for 3 March.
    if (new Date(text).toJSON()?.slice(0, 10) !== text) return `Not a date. Write one as ${max}.`;
    if (text < min || text > max) return `Give a day from ${min} to ${max}.`;
  }

  function numberProblem(text, { box, min, max }) {
    // A comma marks thousands in some countries and decimals in others.
    if (text.includes(",")) return "Use no comma: write 1500 or 1.5.";
    if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text)) return "Not a number.";
    if (box === "whole" && !Number.isInteger(Number(text))) return "Give a whole number.";
    if (Number(text) < Number(min)) return `The least is ${min}.`;
    if (Number(text) > Number(max)) return `The most is ${max}.`;
  }

  function problem(text, limits) {
    if (!limits.box || !text.trim()) return null;
    return (limits.box === "date" ? dateProblem : numberProblem)(text.trim(), limits) ?? null;
  }

  // What a box's value means: null if it is empty, and undefined if it cannot be used.
  function read(id) {
    const text = String(layoutOf(id).props.value ?? "");
    const limits = inputOf(id)?.dataset ?? {};
    if (problem(text, limits)) return undefined;
    if (!text.trim()) return null;
    if (!limits.box) return text;
    return limits.box === "date" ? text.trim() : Number(text);
  }

  function refuse(id, error) {
    const props = layoutOf(id)?.props;
    if (props && (props.error ?? null) !== error) set(id, { error });
  }

  // Text with a message below it gives way only if `isOverruled`.
  function show(id, value, isOverruled) {
    const { props } = layoutOf(id);
    if (inputOf(id) === document.activeElement) return;
    if (props.error ? !isOverruled : String(read(id) ?? "") === String(value ?? "")) return;
    // A box that is given a value and then its old one again, within its debounce, keeps the first
    // and reports it as typed. A new key remounts it, with no such memory.
    set(id, { value: String(value ?? ""), error: null, key: String(Math.random()) });
  }

  function check(input) {
    const error = problem(input.value, input.dataset);
    if (error) refuse(idOf(input), error);
  }

  // Passes on what was typed without waiting for a pause.
  function finish({ target: input }) {
    const layout = input.matches?.("input[id]") && layoutOf(idOf(input));
    if (layout?.type === "TextInput" && (layout.props.value ?? "") !== input.value) {
      set(idOf(input), { value: input.value });
    }
    if (input.dataset?.box) check(input);
  }
  addEventListener("focusout", finish);

  let pause = null;
  addEventListener("input", ({ target: input }) => {
    if (!input.id || !isBox(idOf(input))) return;
    setTimeout(refuse, 0, idOf(input), null); // after React has taken the new text
    clearTimeout(pause);
    pause = setTimeout(check, PAUSE_MS, input);
  });

  addEventListener("keydown", (event) => {
    if (event.key === "Enter") finish(event);
    const { value, placeholder, dataset } = event.target;
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key] * dataset?.step;
    if (!by || problem(value, dataset)) return;
    event.preventDefault();
    const next = String(Number(((Number(value || placeholder) || 0) + by).toPrecision(12)));
    if (!problem(next, dataset)) set(idOf(event.target), { value: next, error: null });
  });

  // A chart takes no focus, so a box would go on hiding what a drag has set.
  const leave = () => document.activeElement.matches("input") && document.activeElement.blur();
  addEventListener("pointerdown", ({ target }) => target.closest(".chart") && leave());

  // The browser's own calendar, opened from an unseen input that lies over the box.
  function openCalendar(input) {
    const { min, max } = input.dataset;
    const value = problem(input.value, input.dataset) ? "" : input.value;
    const calendar = Object.assign(document.createElement("input"), { type: "date", min, max, value, tabIndex: -1, ariaHidden: true });
    calendar.onchange = () => set(idOf(input), { value: calendar.value, error: null });
    document.querySelector("[type=date]")?.remove();
    input.after(calendar);
    calendar.showPicker();
  }

  function onClick(event) {
    const { target } = event;
    if (target.closest(".opens-calendar")) openCalendar(target.closest(".box").querySelector("input"));
    const wrong = target.closest(".reads-boxes") && document.querySelectorAll("[data-box][aria-invalid=true]");
    const inTheWay = [...(wrong ?? [])].find((each) => each.checkVisibility());
    if (!inTheWay) return;
    event.stopPropagation();
    inTheWay.focus();
  }
  addEventListener("click", onClick, true);

  return { layoutOf, isBox, read, show, refuse, leave };
})();
