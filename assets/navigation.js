// The address bar: it follows a view's controls, and the page follows it.
(() => {
  const here = () => location.pathname + location.search;
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const LINK_EVENT = "_dashprivate_pushstate"; // what Dash's own links announce

  // The router does not notice replaceState. To it, a link back to where a page began is no
  // change, so `visit` has the page drawn again.
  let routed = here();
  function arrived() {
    if (here() === routed) set("visit", { data: Date.now() });
    routed = here();
    set("burger", { opened: false });
  }
  addEventListener("popstate", arrived);
  addEventListener(LINK_EVENT, arrived);

  // When a session or a guest link has ended, a reload says so, and leads back here afterwards.
  new PerformanceObserver((list) => {
    if (list.getEntries().some((each) => each.responseStatus === 401)) location.reload();
  }).observe({ type: "resource" });

  function goTo(path) {
    if (!path) return;
    set("destination", { data: null });
    history[path === here() ? "replaceState" : "pushState"]({}, "", path);
    dispatchEvent(new CustomEvent(LINK_EVENT));
  }

  // Hands the view to each part whose fields have changed. Dash tells every component of every
  // step of every callback, so one callback for all the parts is much quicker than one each.
  function passOn(view, { parts, values }) {
    const differs = (field) => JSON.stringify(view.values[field]) !== JSON.stringify(values[field]);
    for (const [id, fields] of Object.entries(parts)) {
      if (fields.some(differs)) set(id, { data: { ...view, fields } });
    }
    return { parts, values: view.values };
  }

  window.dash_clientside = {
    ...window.dash_clientside,
    navigation: {
      goTo,

      // Each request from a guest's page carries the link's secret, which is all the guest has.
      showGuestLink(request) {
        request.guest = location.pathname.match(/^\/shared\/(.+)/)?.[1];
      },

      showView(view, gates) {
        // Otherwise the visitor has moved on.
        if (view.path === location.pathname) history.replaceState(history.state, "", view.address);
        return passOn(view, gates);
      },

      pinnedLink: (view) => location.origin + view.link,

      switchHouse(id) {
        const [, open, page] = location.pathname.match(/^\/houses\/([^/]+)\/([^/]+)/) ?? [];
        if (id && id !== open) goTo(`/houses/${id}/${page ?? "overview"}`);
      },

      foldSideBar: (opened, navbar) => ({ ...navbar, collapsed: { mobile: !opened } }),
    },
  };
})();
