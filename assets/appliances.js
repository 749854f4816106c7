// The editor of appliances: its unsaved changes are kept in the page until they are saved together.
window.dash_clientside = {
  ...window.dash_clientside,
  appliances: {
    remember(name, role, end_use, part_of, watts, saved, draft) {
      // An empty box asks for the automatic threshold. Text that is no number asks for no change,
      // or the "1" of "1,500" would stay in the draft.
      const typed = boxes.read("appliances-threshold");
      const threshold = typed === undefined ? saved.form.threshold : typed;
      const held = Object.entries({ name, role, end_use, part_of: part_of ?? null, threshold });
      const changes = held.filter(([field, value]) => value !== saved.form[field]);
      const old = draft[saved.key] ?? {};
      const same = changes.length === Object.keys(old).length;
      if (same && changes.every(([field, value]) => old[field] === value)) {
        return window.dash_clientside.no_update;
      }
      return { ...draft, [saved.key]: Object.fromEntries(changes) };
    },

    choose({ rowId }) {
      window.dash_clientside.view.change({ appliance: rowId });
      document.getElementById("appliances-editor-card").scrollIntoView({ block: "nearest" });
    },
  },
};
