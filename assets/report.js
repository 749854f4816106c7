window.dash_clientside = {
  ...window.dash_clientside,
  report: {
    // Browsers name the PDF after the page's title.
    print() {
      const { title } = document;
      const [house] = document.querySelector(".page > .heading .quiet").textContent.split(" · ");
      document.title = `${house} report`;
      window.print();
      document.title = title;
    },
  },
};
