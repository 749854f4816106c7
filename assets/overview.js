window.dash_clientside = {
  ...window.dash_clientside,
  overview: {
    showTrace() {
      document.getElementById("overview-trace-card").scrollIntoView({ block: "nearest" });
    },
  },
};
