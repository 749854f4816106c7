// Functions that the grid's column definitions name.
(() => {
  const shown = (format) => (value, digits) => (value == null ? "–" : format(value, digits));
  const formats = {}; // Making one takes far longer than using it.
  function fixed(value, digits, style = "decimal") {
    const places = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    // Ties go to the even digit, as in the sentences that Python writes.
    const options = { style, signDisplay: "negative", roundingMode: "halfEven", ...places };
    return (formats[style + digits] ??= new Intl.NumberFormat("en", options)).format(value);
  }
  const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    count: shown((value) => fixed(value, 0)),
    number: shown((value, digits) => fixed(value, digits)),
    percent: shown((value, digits) => fixed(value, digits, "percent")),
    small: shown((value) => (value < 0.001 ? "< 0.001" : fixed(value, 3))),
    hour: shown((value) => `${String(value).padStart(2, "0")}:00`),
    day: shown((value) => {
      const [year, month, day] = value.slice(0, 10).split("-").map(Number);
      return `${day} ${MONTHS[month - 1]} ${year}`;
    }),
    asServed: () => 0,
    sortInLink({ api, source }, field) {
      if (source !== "uiColumnSorted") return; // The server has told the grid its order.
      const column = api.getColumnState().find((each) => each.sort);
      const order = column ? (column.sort === "desc" ? "-" : "") + column.colId : null;
      window.dash_clientside.view.change({ [field]: order });
    },
    clickOnEnter({ event, node }, id) {
      if (event.key !== "Enter") return;
      const cellClicked = { rowId: node.id, timestamp: Date.now() };
      window.dash_clientside.set_props(id, { cellClicked });
    },
  };
})();
