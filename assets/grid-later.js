// Starting a grid takes as long as drawing the rest of a page. So one that is out of sight waits
// until the page has nothing else to do, and by then has its rows, and is built only once.
(() => {
  const { createElement, useEffect, useRef, useState } = window.React;
  const { AgGrid } = window.dash_ag_grid;
  const BUSY = "._dash-loading-callback,.dash-graph--pending";
  const LOOK_MS = 100;
  const LONGEST_MS = 3000; // A slow chart must not keep a table from a screen reader.

  function LaterGrid(props) {
    const [isDue, setDue] = useState(false);
    const place = useRef();
    useEffect(() => {
      if (isDue) return;
      const start = () => setDue(true);
      const began = performance.now();
      const timer = setInterval(() => {
        if (!document.querySelector(BUSY) || performance.now() - began > LONGEST_MS) start();
      }, LOOK_MS);
      const sight = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && start());
      sight.observe(place.current);
      return () => (clearInterval(timer), sight.disconnect());
    }, [isDue]);
    if (isDue) return createElement(AgGrid, props);
    const { id, className, style } = props;
    return createElement("div", { id, style, ref: place, className: `${className} waiting-grid` });
  }
  const { dashRenderType, dashPersistence } = AgGrid; // what Dash reads from a component
  Object.assign(LaterGrid, { dashRenderType, dashPersistence });
  window.dash_ag_grid = { ...window.dash_ag_grid, AgGrid: LaterGrid };
})();
