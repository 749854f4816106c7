// The Rules page: clicks that open evidence, and the formats of its controls and tables.
(() => {
  const change = (data) => window.dash_clientside.navigation.change(data);

  // Each of these clears the event that it was called with.
  const opens = (toChange) => (event) => {
    if (event) change(toChange(event));
    return null;
  };

  window.dash_clientside = {
    ...window.dash_clientside,
    rules: {
      // A rule's id ends with its slot, after its two appliances. A pair's has only those.
      openRow: opens(({ rowId }) => ({ [rowId.split(",").length > 2 ? "rule" : "members"]: rowId })),
      openMembers: opens(({ rowId, points }) => ({ members: rowId ?? points[0].text })),
      openFollowOn: opens(({ rowId }) => ({ follow: rowId })),
      openDay: opens(({ points }) => ({ day: points[0].text })),
      openPoint: opens(({ points: [{ customdata, text }] }) =>
        customdata ? { involving: [customdata] } : { rule: text },
      ),

      followDrawer(isOpen, view) {
        const { triggered_id } = window.dash_clientside.callback_context;
        const [field] = view.fields;
        if (!triggered_id.endsWith("-drawer")) return Boolean(view.values[field]);
        if (!isOpen) change({ [field]: null });
        return window.dash_clientside.no_update;
      },
    },
  };

  window.dashMantineFunctions = {
    ...window.dashMantineFunctions,
    asPercent: (share) => `${Math.round(share * 100)}%`,
  };

  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    statusClass: (status) => `status ${status?.replaceAll(" ", "-")}`,
    span(format, low, high, digits) {
      const [from, to] = [low, high].map((value) => format(value, digits));
      return from === to ? from : `${from.replace("%", "")}–${to}`;
    },
  };
})();
