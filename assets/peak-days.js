// The controls for peak days, which together make one field of the link, such as hottest:10.
(() => {
  const DATES = "dates";
  const AUTO = "auto";

  // The link has changed, or has refused a change: the controls show what it holds.
  function show(text, kind, count) {
    const [, ranking, number] = text?.match(/^([a-z]+):(\d+)$/) ?? [];
    if (ranking) return [ranking, number, []];
    return text && text !== AUTO ? [DATES, count, text.split(",")] : [text || null, count, []];
  }

  function follow(text, kind, count, dates, field) {
    const { callback_context: context, no_update: same, set_props: set } = window.dash_clientside;
    if (context.triggered_id.field) {
      const held = [kind, count, dates];
      // With no date picked yet, the link is empty, and the picker must stay.
      const shown = !text && kind === DATES && !dates?.length ? held : show(text, kind, count);
      const changes = shown.map((each, at) => (String(each) === String(held[at]) ? same : each));
      return [...changes, `peak-days ${shown[0] ?? ""}`];
    }
    const isRanked = kind && kind !== DATES && kind !== AUTO;
    const unranked = kind === DATES ? [...(dates ?? [])].sort().join(",") : kind;
    const number = boxes.read({ view: field.view, peak: "count" });
    const asked = isRanked ? `${kind}:${number}` : unranked;
    const isBeingTyped = isRanked && !number;
    if (!isBeingTyped && (asked || "") !== (text || "")) set(field, { value: asked || "" });
    return [same, same, same, `peak-days ${kind ?? ""}`];
  }

  window.dash_clientside = { ...window.dash_clientside, peakDays: { follow } };
})();
