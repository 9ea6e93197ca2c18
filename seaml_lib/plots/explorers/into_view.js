// Run All scrolls to the last cell while it is still empty, which leaves half of an explorer below the pane.
// Once the picture has its size, this shows the whole explorer, unless the user has moved to another cell.
export default {
  render({ el }) {
    const timer = setInterval(() => {
      const explorer = el.closest(".widget-vbox");
      if (explorer?.querySelector("img")?.naturalWidth) {
        clearInterval(timer);
        if (el.closest(".jp-Cell.jp-mod-active")) explorer.scrollIntoView({ block: "nearest" });
      }
    }, 100);
    return () => clearInterval(timer);
  },
};
