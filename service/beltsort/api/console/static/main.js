// The frame: it finds the page that the address names, and loads it when it is first wanted.

import { Problem } from "./client/request.js";
import { mayRead, onHolder, resume, signIn, signInWith } from "./client/session.js";
import { keepPolling, onContact } from "./client/status.js";
import { showBanner } from "./line/banner.js";
import {
  button,
  complain,
  el,
  empty,
  explain,
  fill,
  heading,
  icon,
  isCancelled,
  link,
  notice,
} from "./ui/dom.js";

/** `page` names pages/PAGE.js, `sheets` its style sheets there, and `title` its place in the rail. */
const ROUTES = [
  { path: "/", page: "line", sheets: ["belt", "line"], title: "Line" },
  { path: "/kernels", page: "kernels", sheets: ["kernels"], title: "Kernels" },
  { path: "/kernels/(?<id>\\d+)", page: "kernel", sheets: ["kernel"] },
  { path: "/lots", page: "lots", title: "Lots" },
  { path: "/lots/(?<id>\\d+)", page: "lot" },
  { path: "/products", page: "products", title: "Products" },
  { path: "/models", page: "models", sheets: ["models", "kernels", "teach"], title: "Models" },
  { path: "/teach", page: "teach", sheets: ["kernels", "teach"], title: "Teach" },
  { path: "/setup", page: "setup", sheets: ["belt", "setup"], title: "Set-up" },
];

const main = document.querySelector("main");
const rail = document.getElementById("rail");
let visit = new AbortController();
let failed = false;

async function navigate() {
  await takeTokenFromLink();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, path, search] = /^#?([^?]*)(.*)$/.exec(location.hash);
  // Each visit has its own element, so a page that was left cannot draw over the next.
  const view = el("div", { class: "page" });
  fill(main, view).focus({ preventScroll: true });
  main.scrollTo(0, 0);
  markRail(path || "/");
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  failed = false;
  try {
    await (mayRead()
      ? showPage(view, path || "/", new URLSearchParams(search), signal)
      : showDoor(view));
  } catch (error) {
    if (!signal.aborted && !isCancelled(error)) showFailure(view, error);
  }
}

async function showPage(view, path, query, signal) {
  const match = (route) => new RegExp(`^${route.path}$`).exec(path);
  const route = ROUTES.find(match);
  if (!route) return fill(view, empty("There is no such page. ", link("#/", "See the line")));
  view.dataset.page = route.page;
  const sheets = (route.sheets ?? []).map((name) => loadSheet(name, signal));
  const [page] = await Promise.all([loadPage(route.page), ...sheets]);
  signal.throwIfAborted();
  await page.show(view, { params: { ...match(route).groups }, query, signal });
}

async function loadPage(name) {
  try {
    return await import(`./pages/${name}.js`);
  } catch (error) {
    throw error instanceof TypeError ? new Problem("the line does not answer") : error;
  }
}

function loadSheet(name, signal) {
  return new Promise((settled) => {
    const href = import.meta.resolve(`./pages/${name}.css`);
    const sheet = el("link", { rel: "stylesheet", href, onload: settled, onerror: settled });
    document.head.append(sheet);
    signal.addEventListener("abort", () => sheet.remove());
  });
}

function showDoor(view) {
  const enter = button("Sign in", () => signIn("Paste your token."), { kind: "primary" });
  fill(
    view,
    empty(icon("lock"), el("p", {}, "This line shows itself only to those with a token."), enter),
  );
}

// Reloading, because a browser remembers a module that it could not fetch.
function showFailure(view, error) {
  failed = true;
  const again = button("Try again", () => location.reload());
  fill(
    view,
    heading("This page cannot be shown", { actions: again }),
    notice("warn", explain(error)),
  );
}

function markRail(path) {
  const section = `#/${path.split("/")[1]}`;
  for (const entry of rail.children) entry.ariaCurrent = entry.hash === section ? "page" : null;
}

/** A link may end in `#token=…`. That part never reaches a server, and must not stay in view. */
async function takeTokenFromLink() {
  const token = /^#token=(.*)/.exec(location.hash)?.[1];
  if (token === undefined) return;
  history.replaceState(null, "", "#/");
  await signInWith(token).catch(complain);
}

async function start() {
  const entry = ({ path, page, title }) => link(`#${path}`, icon(page), title);
  fill(rail, ROUTES.filter((route) => route.title).map(entry));
  showBanner(document.getElementById("banner"));
  await takeTokenFromLink();
  await resume().catch(complain);
  keepPolling();

  let couldRead = null;
  onHolder(() => {
    if (couldRead !== mayRead()) navigate();
    couldRead = mayRead();
  });
  onContact(({ lost }) => failed && !lost && location.reload());
  addEventListener("hashchange", navigate);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    complain(event.reason);
  });
}

start();
