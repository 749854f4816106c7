// Leaving a page asks first while a button that saves its changes is enabled.
(() => {
  const isUnsaved = () => document.querySelector(".guards-leaving:enabled");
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
