// The Rules page: clicks that open evidence, and the formats of its controls and tables.
(() => {
  const change = (data) => window.dash_clientside.view.change(data);

  const hasEvidence = ({ shown }, { fields: [field] }) => Boolean(shown[field]?.length);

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

      openDrawer(answer, part, id) {
        if (!window.dash_clientside.view.isAnswered(answer)) return;
        window.dash_clientside.set_props(id, { opened: hasEvidence(answer, part) });
      },
      closeDrawer(isOpen, answer, part) {
        if (!isOpen && hasEvidence(answer, part)) change({ [part.fields[0]]: null });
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
