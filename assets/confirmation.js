// The second half of a double click must not answer a question, dismiss it, or act twice.
(() => {
  const ONCE = ".confirmation :is(button, .mantine-Modal-overlay), .acts-once";
  const isRepeat = (event) => event.detail > 1 && event.target.closest(ONCE);
  addEventListener("click", (event) => isRepeat(event) && event.stopPropagation(), true);
})();
