window.dash_clientside = {
  ...window.dash_clientside,
  report: { print: () => window.print() },
};
