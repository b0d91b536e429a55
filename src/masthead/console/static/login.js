// A token in a link comes after the #, which a browser sends to no server.
const form = document.forms.login;

async function logIn(token) {
  const answer = await fetch("login", { method: "POST", headers: { authorization: `Bearer ${token.trim()}` } });
  if (answer.ok) location.reload();
  else form.querySelector(".fault").hidden = false;
}

function takeLink() {
  if (!location.hash.startsWith("#token=")) return;
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", location.pathname);
  logIn(token);
}

form.onsubmit = (event) => {
  event.preventDefault();
  logIn(form.token.value);
};
onhashchange = takeLink;
takeLink();
