// Selects whose options the server finds: see components/controls/lists.py.
(() => {
  window.dashMantineFunctions = {
    ...window.dashMantineFunctions,
    // The server also matches source ids and tags, which no label shows.
    asOffered: ({ options }) => options.filter((each) => !each.unseen),
  };

  window.dash_clientside = {
    ...window.dash_clientside,
    lists: {
      // A select puts its chosen label in its box, on every page. That is no search.
      typed(text, value, data, before) {
        const isLabel = data?.some((each) => each.value === value && each.label === text);
        const typed = isLabel ? "" : (text ?? "");
        return typed === (before ?? "") ? window.dash_clientside.no_update : typed;
      },
    },
  };
})();
