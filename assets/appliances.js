// The editor of appliances: its unsaved changes are kept in the page until they are saved together.
(() => {
  const isUnsaved = () => document.querySelector("#appliances-apply:enabled");
  function ask(event) {
    if (!isUnsaved() || confirm("Leave this page, and lose its unsaved changes?")) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
  // Links, the house switcher and Back stay within the app, and so unload nothing.
  const chooses = (event) => event.target.closest(".house-switcher [aria-activedescendant]");
  const EXITS = "a[href], .house-switcher-option";
  addEventListener("click", (event) => event.target.closest(EXITS) && ask(event), true);
  addEventListener("keydown", (event) => event.key === "Enter" && chooses(event) && ask(event), true);
  window.navigation?.addEventListener("navigate", (event) => {
    if (event.navigationType === "traverse" && event.cancelable) ask(event);
  });
})();

window.dash_clientside = {
  ...window.dash_clientside,
  appliances: {
    remember(name, role, end_use, part_of, watts, saved, draft) {
      // An empty box asks for the automatic threshold, and one half typed ("12.") holds text.
      const threshold = Number.isFinite(parseFloat(watts)) ? parseFloat(watts) : null;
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
      window.dash_clientside.set_props("appliances-change", { data: { appliance: rowId } });
      document.getElementById("appliances-editor-card").scrollIntoView({ block: "nearest" });
    },
  },
};
