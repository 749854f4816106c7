// What is out of sight takes longer to build than what is in it: grids below the fold, closed
// drawers and folded controls. So each waits until it is needed, or the page has nothing else to do.
// Dash's own components load after this script does.
addEventListener("DOMContentLoaded", () => {
  const { createElement, useEffect, useRef, useState } = window.React;
  const BUSY = "._dash-loading-callback,.dash-graph--pending";
  const LOOK_MS = 100;
  const LONGEST_MS = 3000; // A slow chart must not keep a table from a screen reader.

  // Whether to build it by now, and a function that says so at once.
  function useTurn(isNeeded) {
    const [isDue, setDue] = useState(Boolean(isNeeded));
    if (isNeeded && !isDue) setDue(true);
    useEffect(() => {
      if (isDue) return;
      const began = performance.now();
      const timer = setInterval(() => {
        if (!document.querySelector(BUSY) || performance.now() - began > LONGEST_MS) setDue(true);
      }, LOOK_MS);
      return () => clearInterval(timer);
    }, [isDue]);
    return [isDue, () => setDue(true)];
  }

  function wrap(library, name, draw) {
    const Inner = window[library][name];
    const { dashRenderType, dashPersistence, dashChildrenUpdate } = Inner; // Dash reads these.
    const Outer = (props) => draw(Inner, props);
    Object.assign(Outer, { dashRenderType, dashPersistence, dashChildrenUpdate });
    window[library] = { ...window[library], [name]: Outer };
  }

  // By its turn a grid has its rows, so it is also built only once.
  wrap("dash_ag_grid", "AgGrid", (Grid, props) => {
    const [isDue, start] = useTurn();
    const place = useRef();
    useEffect(() => {
      if (isDue) return;
      const sight = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && start());
      sight.observe(place.current);
      return () => sight.disconnect();
    }, [isDue]);
    if (isDue) return createElement(Grid, props);
    const { id, className, style } = props;
    return createElement("div", { id, style, ref: place, className: `${className} unbuilt` });
  });

  wrap("dash_mantine_components", "Drawer", (Drawer, props) => {
    const [isDue] = useTurn(props.opened);
    return isDue ? createElement(Drawer, props) : createElement("div", { hidden: true, className: "unbuilt" });
  });

  wrap("dash_html_components", "Details", (Details, props) => {
    const [isDue] = useTurn(props.open || props.n_clicks);
    if (isDue) return createElement(Details, props);
    const className = `${props.className} unbuilt`;
    return createElement(Details, { ...props, className }, [props.children].flat().slice(0, 1));
  });
});
