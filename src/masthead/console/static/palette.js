// Not a module, so that it runs before the first paint: a white flash would cost the watch its night vision.
document.documentElement.classList.toggle("night", localStorage.night === "true");
