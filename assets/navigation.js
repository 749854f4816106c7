// Going from page to page. Within a page, view.js keeps the address bar.
(() => {
  const here = () => location.pathname + location.search;
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const LINK_EVENT = "_dashprivate_pushstate"; // what Dash's own links announce

  // The router does not notice replaceState. To it, a link back to where a page began is no
  // change, so `visit` has the page drawn again.
  let routed = here();
  const offered = new Set(); // the paths that messages from goOn link to
  function arrived() {
    if (here() === routed) set("visit", { data: Date.now() });
    routed = here();
    set("burger", { opened: false });
    if (offered.delete(location.pathname)) set("notifications", { hideNotifications: [location.pathname] });
  }
  for (const type of ["popstate", LINK_EVENT]) {
    addEventListener(type, (event) => {
      // This listener is older than the router's, which would draw the whole page again.
      if (window.dash_clientside.view.returnTo(event.state)) event.stopImmediatePropagation();
      else arrived();
    });
  }

  // Dash says nothing of a callback that fails, and would leave stale figures beside new controls.
  const UNANSWERED = {
    id: "unanswered",
    action: "show",
    color: "red",
    message: "The server did not answer, so this page may be out of date. Reload it to try again.",
    autoClose: false,
    closeButtonProps: { "aria-label": "Dismiss" },
  };
  new PerformanceObserver((list) => {
    for (const { name, responseStatus: status } of list.getEntries()) {
      // A session or a guest link has ended. A reload says so, and leads back here afterwards.
      if (status === 401) location.reload();
      if (name.includes("/_dash-update-component") && (status === 0 || status >= 500)) {
        set("notifications", { sendNotifications: [UNANSWERED] });
      }
    }
  }).observe({ type: "resource" });

  function goTo(path) {
    if (!path) return;
    set("destination", { data: null });
    if (path.origin) return goOn(path);
    history[path === here() ? "replaceState" : "pushState"]({}, "", path);
    dispatchEvent(new CustomEvent(LINK_EVENT));
  }

  // For go_on of components/base/messages.py. Only the browser knows where the visitor is by now.
  function goOn({ origin, path, message }) {
    const wouldInterrupt = message && document.querySelector("[aria-modal]");
    if (origin === location.pathname && !wouldInterrupt) return goTo(path);
    if (!message) return;
    offered.add(path);
    set("notifications", { sendNotifications: [message] });
  }

  addEventListener("click", ({ target }) => target.matches(".skip") && document.getElementById("content").focus());

  window.dash_clientside = {
    ...window.dash_clientside,
    navigation: {
      goTo,

      describeVisitor(request) {
        request.narrow = matchMedia("(max-width: 48em)").matches;
        // The link's secret is all that a guest has.
        request.guest = location.pathname.match(/^\/shared\/(.+)/)?.[1];
        window.dash_clientside.view.addChanges(request);
        window.dash_clientside.settling.noteRequest(request);
      },

      forgetLink: () => null,

      switchHouse(id) {
        const [, open, page] = location.pathname.match(/^\/houses\/([^/]+)\/([^/]+)/) ?? [];
        if (id && id !== open) goTo(`/houses/${id}/${page ?? "overview"}`);
      },

      foldSideBar: (opened, navbar) => ({ ...navbar, collapsed: { mobile: !opened } }),
    },
  };
})();
