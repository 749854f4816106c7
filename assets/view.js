// The open page's view (pages/framework/view.py): its changes, its controls and its history.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const propsOf = (id) => boxes.layoutOf(id)?.props;
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  const fieldOf = ({ id }) => id.field ?? id.switch;

  let open = null; // the view's name, its parts, and the values and the answer that were last shown
  let asked = []; // the changes that the server has not answered, oldest first
  let count = 0;
  let controls = new Map(); // by id, each with the value that it was last known to hold
  let movers = new Map(); // the same for the controls of `View.mover`

  function ask(change) {
    if (!open || !propsOf(`${open.name}-asked`)) return;
    asked = [...asked, { ...change, number: ++count }];
    set(`${open.name}-asked`, { data: asked });
  }

  // Sets fields of the view, as does a click on a `changer` of components/base/blocks.py.
  function change(values) {
    for (const each of controls.values()) each.isOverruled ||= fieldOf(each) in values;
    ask({ values });
  }
  addEventListener("click", ({ target }) => {
    const data = target.closest("[data-change]")?.dataset.change;
    if (data) change(JSON.parse(data));
  });

  // For `View.move_on`. The first input names the move.
  function move(...given) {
    const inputs = window.dash_clientside.callback_context.inputs_list;
    if (inputs.some(({ value }) => value)) change({ [`${inputs[0].id}.${inputs[0].property}`]: given });
  }

  // Drawing a mover again can alter its value too. Only that gives it a new object as its id.
  function readMovers(inputs) {
    const known = movers;
    movers = new Map();
    for (const { id, property } of inputs) {
      const key = window.dash_component_api.stringifyId(id);
      const [before, now] = [known.get(key), propsOf(id)];
      movers.set(key, now);
      const isEdit = before && before.id === now?.id && before[property] !== now[property];
      if (isEdit) change({ [id.move]: [id.about, now[property]] });
    }
  }

  // A select empties itself when its choice leaves its list, which is not the visitor's doing.
  function isWithdrawn({ id, value }) {
    const options = propsOf(id)?.data?.flatMap((each) => each.items ?? each);
    return options?.every((each) => (each.value ?? each) !== value);
  }

  // Dash calls this when a control changes, comes or goes. One that has just come is no change.
  function readControls() {
    const inputs = window.dash_clientside.callback_context.inputs_list.flat();
    readMovers(inputs.filter(({ id }) => id.move));
    const known = controls;
    controls = new Map();
    for (const { id, property } of inputs.filter(({ id }) => !id.move)) {
      const key = window.dash_component_api.stringifyId(id);
      const value = propsOf(id)?.[property];
      const control = known.get(key) ?? { id, property, value };
      controls.set(key, control);
      if (same(value, control.value)) continue;
      const isEdit = value != null || !isWithdrawn(control);
      Object.assign(control, { value, isOverruled: false });
      if (!isEdit) continue;
      const typed = boxes.isBox(id);
      const meant = typed ? boxes.read(id) : (value ?? null);
      if (meant !== undefined) ask({ values: { [fieldOf(control)]: typed ? (meant ?? "") : meant }, typed });
    }
    showControls();
    return window.dash_clientside.no_update;
  }

  function showControls() {
    if (!open || asked.length) return;
    for (const control of controls.values()) {
      const { id, property, isOverruled } = control;
      const props = propsOf(id);
      if (!props || id.view !== open.name || !same(props[property], control.value)) continue;
      const value = open.answer.shown[fieldOf(control)];
      const wanted = id.text && value !== null ? String(value) : value;
      if (boxes.isBox(id)) boxes.show(id, wanted, isOverruled);
      else if (!same(control.value ?? "", wanted ?? "")) set(id, { [property]: wanted });
      Object.assign(control, { value: propsOf(id)[property], isOverruled: false });
    }
  }
  // A box catches up once it is left, and Dash has passed on what was typed.
  addEventListener("focusout", () => setTimeout(showControls, 100));

  // A box keeps text that was refused, until something else sets its field.
  function markBoxes(answer, answered) {
    for (const control of controls.values()) {
      const field = fieldOf(control);
      const last = answered.findLast(({ values }) => field in values);
      if (last?.typed && answer.refused[last.number]) boxes.refuse(control.id, answer.refused[last.number]);
      if (!last?.typed && !same(answer.shown[field], open.answer.shown[field])) control.isOverruled = true;
    }
  }

  // Hands the view to each part whose fields have changed. Dash tells every component of every
  // step of every callback, so one callback for all the parts is much quicker than one each.
  function passOn(view) {
    const differs = (field) => !same(view.values[field], open.values[field]);
    for (const [id, fields] of Object.entries(open.parts)) {
      if (fields.some(differs)) set(id, { data: { ...view, fields } });
    }
  }

  // Another tab, or evidence, is a new entry in the history. Any other change alters the entry.
  function showAddress(view, { place }) {
    if (asked.length || open.isLeft || view.path !== location.pathname) return;
    const isStep = history.state?.visit === open.visit && !same(history.state.place, place);
    const entry = { visit: open.visit, place, values: view.values };
    history[isStep ? "pushState" : "replaceState"](entry, "", view.address);
  }

  // Returns whether an entry of the history is of the open view, which then goes back to it.
  // Otherwise the page is about to be replaced, and a late answer must leave the address alone.
  function returnTo(entry) {
    if (!open) return false;
    open.isLeft ||= entry?.visit !== open.visit;
    if (open.isLeft) return false;
    boxes.leave();
    for (const each of controls.values()) each.isOverruled = true;
    ask({ values: entry.values, whole: true });
    return true;
  }

  function show(answer, view, gates) {
    if (!answer.done) {
      open = { ...gates, answer, visit: Math.random() };
      asked = [];
      for (const each of controls.values()) each.value = propsOf(each.id)?.[each.property];
    }
    markBoxes(answer, asked.filter(({ number }) => number <= answer.done));
    asked = asked.filter(({ number }) => number > answer.done);
    passOn(view);
    Object.assign(open, { answer, values: view.values });
    showAddress(view, answer);
    showControls();
    return window.dash_clientside.no_update;
  }

  // A button that is pressed straight after a change must act on the changed view.
  function addChanges(request) {
    for (const each of asked.length ? (request.state ?? []) : []) {
      if (each.id === `${open.name}-view`) each.value = { ...each.value, asked };
    }
  }

  const isAnswered = ({ done }) => asked.every(({ number }) => number <= done);
  const hasUnanswered = () => asked.length > 0;

  window.dash_clientside = {
    ...window.dash_clientside,
    view: { change, move, readControls, show, returnTo, addChanges, isAnswered, hasUnanswered },
  };
})();
