//! Headless Chromium, driven over WebDriver. It resolves no names, so it reaches only 127.0.0.1.
//!
//! Elements are named by CSS selectors, and looked up anew each time, since pages change.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{self, Method};
use crate::server::{self, Server};
use crate::tools;

/// It only ends a test that has failed.
const PATIENCE: Duration = Duration::from_secs(90);
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

const ARGUMENTS: &[&str] = &[
    "--headless",
    // Tests may run as root, where there is none.
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    // The browser ends when the pipe closes, even if its driver is killed.
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--window-size=1280,900",
];

pub struct Browser {
    session: String,
    _driver: Server,
}

impl Browser {
    /// What it needs installed.
    pub const PROGRAMS: [&str; 2] = ["chromium", "chromedriver"];
    const TAB: &str = "\u{e004}";
    pub const ENTER: &str = "\u{e007}";
    pub const ESCAPE: &str = "\u{e00c}";

    pub fn start() -> Self {
        Self::with(json!({}))
    }

    /// Pages run no scripts, though [`Self::evaluate`] still does.
    pub fn without_scripts() -> Self {
        Self::with(json!({"profile.managed_default_content_settings.javascript": 2}))
    }

    fn with(preferences: Value) -> Self {
        let (_, address) = server::listen();
        let directory = TempDir::with_prefix("browser-").unwrap();
        let mut driver = tools::command("chromedriver");
        driver.arg(format!("--port={}", address.port()));
        driver.envs([("HOME", directory.path()), ("TMPDIR", directory.path())]);
        let status = || client::request(Method::GET, &format!("http://{address}/status")).send();
        let _driver = Server::start(&driver, directory, || status().is_ok());
        let options =
            json!({"binary": tools::find("chromium"), "args": ARGUMENTS, "prefs": preferences});
        let wanted =
            json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}});
        let sessions = format!("http://{address}/session");
        let opened = post(&sessions, json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
        let session = format!("{sessions}/{}", opened["sessionId"].as_str().unwrap());
        Self { session, _driver }
    }

    #[track_caller]
    pub fn open(&self, url: &str) {
        self.call("url", json!({"url": url})).unwrap();
    }

    #[track_caller]
    pub fn reload(&self) {
        self.call("refresh", json!({})).unwrap();
    }

    /// The page's own size, which may be smaller than any window.
    #[track_caller]
    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        let command = json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": size});
        self.call("goog/cdp/execute", command).unwrap();
    }

    /// Runs the body of a function in the page.
    #[track_caller]
    pub fn evaluate(&self, script: &str) -> Value {
        self.run(script, &[]).unwrap()
    }

    /// As each match is rendered, with every run of white space as one space.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script = r"return [...document.querySelectorAll(arguments[0])]
            .map((it) => (it.innerText ?? it.textContent).replace(/\s+/g, ' ').trim())";
        serde_json::from_value(self.run(script, &[selector]).unwrap_or_default())
            .unwrap_or_default()
    }

    /// Waits until some match shows `text`.
    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) {
        self.until(&format!("`{selector}` shows `{text}`"), || {
            let texts = self.texts(selector);
            let is_shown = texts.iter().any(|it| it.contains(text));
            is_shown.then_some(()).ok_or(format!("{texts:?}"))
        });
    }

    /// With the mouse, on the first match that shows `text`, as soon as there is one.
    #[track_caller]
    pub fn click(&self, selector: &str, text: &str) {
        self.until(&format!("a click on `{selector}` with `{text}`"), || {
            self.call(&format!("{}/click", self.find(selector, text)?), json!({}))
        });
    }

    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.until(&format!("typing into `{selector}`"), || {
            let field = self.find(selector, "")?;
            self.call(&format!("{field}/value"), json!({"text": text}))
        });
    }

    /// One after another, on whatever has the focus.
    #[track_caller]
    pub fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|it| json!({"type": it, "value": key}));
        let strokes = Vec::from_iter(keys.chars().flat_map(stroke));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes});
        self.call("actions", json!({"actions": [keyboard]}))
            .unwrap();
    }

    /// Presses Tab until the focus is on something that says `text`.
    #[track_caller]
    pub fn tab_to(&self, text: &str) {
        let script = "const it = document.activeElement;
            return it === document.body ? '' : `${it.ariaLabel ?? ''} ${it.id} ${it.textContent}`";
        self.until(&format!("the focus on `{text}`"), || {
            self.press(Self::TAB);
            let focused = self.run(script, &[])?.to_string();
            focused.contains(text).then_some(()).ok_or(focused)
        });
    }

    /// The errors and warnings in the console since the last call, those of the CSP among them.
    pub fn complaints(&self) -> Vec<String> {
        let log = self.call("se/log", json!({"type": "browser"})).unwrap();
        (log.as_array().unwrap().iter())
            .filter(|it| it["level"] == "SEVERE" || it["level"] == "WARNING")
            .map(|it| it["message"].as_str().unwrap().to_owned())
            .collect()
    }

    fn find(&self, selector: &str, text: &str) -> Result<String, String> {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .find((it) => it.textContent.includes(arguments[1]))";
        let found = self.run(script, &[selector, text])?;
        Ok(format!(
            "element/{}",
            found[ELEMENT].as_str().ok_or("there is none")?
        ))
    }

    #[track_caller]
    fn until<T>(&self, what: &str, attempt: impl Fn() -> Result<T, String>) {
        let deadline = Instant::now() + PATIENCE;
        while let Err(last) = attempt() {
            assert!(
                Instant::now() < deadline,
                "never: {what}\nlast: {last}\npage: {:?}\nconsole: {:?}",
                self.texts("body"),
                self.complaints()
            );
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn run(&self, script: &str, arguments: &[&str]) -> Result<Value, String> {
        self.call("execute/sync", json!({"script": script, "args": arguments}))
    }

    fn call(&self, command: &str, body: Value) -> Result<Value, String> {
        post(&format!("{}/{command}", self.session), body)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        client::request(Method::DELETE, &self.session).send().ok();
    }
}

fn post(url: &str, body: Value) -> Result<Value, String> {
    let reply = client::request(Method::POST, url)
        .body(body.to_string())
        .send();
    let reply = reply.map_err(|it| it.to_string())?;
    let is_success = reply.status().is_success();
    let value = serde_json::from_str::<Value>(&reply.text().unwrap()).unwrap()["value"].take();
    match is_success {
        true => Ok(value),
        false => Err(value["message"].to_string()),
    }
}
