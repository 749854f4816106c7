// A probability's cell is filled as far as the probability goes.
window.dashAgGridFunctions = {
  ...window.dashAgGridFunctions,
  chanceBar: (chance) => ({
    background: `linear-gradient(to left, var(--accent-wash) ${100 * chance}%, transparent 0) no-repeat`,
  }),
};
