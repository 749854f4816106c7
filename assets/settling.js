// A control that passes the view on (PASSES_ON, in components/base/blocks.py) must not overtake a
// change. So each press is held until the changes before it are made, and is then repeated.
// Scripts load by name: copying.js must see the press itself, and unsaved.js only its repeat.
(() => {
  const LOOK_MS = 30;
  const QUIET_LOOKS = 2; // Dash is idle for a moment between one callback and the next.
  const isBusy = () => Boolean(document.querySelector("._dash-loading-callback"));

  async function waitWhile(isPending) {
    for (let quiet = 0; quiet < QUIET_LOOKS; quiet = isPending() ? 0 : quiet + 1) {
      await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    }
  }

  // A callback with no Output is an action, such as saving a tariff. Only its answer tells what it
  // changes, and that may be the whole page.
  let actions = 0;
  async function noteRequest({ outputs }) {
    if ([outputs ?? []].flat().length) return;
    actions += 1;
    await waitWhile(isBusy);
    actions -= 1;
  }

  // A button need not wait for the charts. A link must, as it is drawn with them.
  const isChanging = () => actions || (isBusy() && window.dash_clientside.view.hasUnanswered());

  async function hold(event) {
    const control = event.target.closest?.(".passes-on");
    if (!control || !event.isTrusted || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (control.matches("input") ? event.key !== "Enter" : event.type !== "click") return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (control.matches(".held-back")) return;
    const { pathname } = location;
    control.classList.add("held-back");
    await waitWhile(control.matches("a") ? isBusy : isChanging);
    control.classList.remove("held-back");
    if (location.pathname !== pathname) return;
    // It may have been drawn again meanwhile.
    document.getElementById(control.id)?.dispatchEvent(new event.constructor(event.type, event));
  }
  for (const type of ["click", "keydown"]) addEventListener(type, hold, true);

  window.dash_clientside = { ...window.dash_clientside, settling: { noteRequest } };
})();
