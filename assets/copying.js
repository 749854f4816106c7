// For pages/framework/sharing.py. A browser copies only in the moment of a click, but it takes a
// promise of the text, which the server's answer then keeps.
(() => {
  const SHOWN_MS = 1500;
  let keep, written;

  function promiseCopy({ target, isTrusted }) {
    if (!isTrusted || !target.closest?.(".copies-later:not(.held-back)")) return;
    const text = new Promise((resolve) => (keep = resolve));
    const blob = text.then((link) => new Blob([link], { type: "text/plain" }));
    const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    written = write().then(() => true, () => false);
  }
  addEventListener("click", promiseCopy, true);

  async function deliver({ link, label }) {
    const say = (children) => window.dash_clientside.set_props(label, { children });
    keep(link);
    if (!(await written)) return void prompt("The browser would not copy this link:", link);
    say("Copied");
    setTimeout(() => document.getElementById(label) && say("Copy link"), SHOWN_MS);
  }

  window.dash_clientside = { ...window.dash_clientside, copying: { deliver } };
})();
