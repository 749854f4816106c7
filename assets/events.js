// The Events page: a chosen event is drawn above its table, perhaps out of sight.
window.dash_clientside = {
  ...window.dash_clientside,
  events: {
    showAnswer: () => document.querySelector(".answer")?.closest(".card").scrollIntoView({ block: "center" }),
  },
};
