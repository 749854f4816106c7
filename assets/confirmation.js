// The second half of a double click must not answer a question, dismiss it, or act twice.
(() => {
  const ANSWERS = ".confirmation :is(button, .mantine-Modal-overlay)";
  const isRepeat = (event) => event.detail > 1 && event.target.closest(ANSWERS);
  addEventListener("click", (event) => isRepeat(event) && event.stopPropagation(), true);
})();
