window.dash_clientside = {
  ...window.dash_clientside,
  overview: {
    showTrace(day) {
      if (day == null) return;
      document.getElementById("overview-trace-card").scrollIntoView({ block: "nearest" });
    },
  },
};
