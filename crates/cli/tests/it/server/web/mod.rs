//! The web pages, in Chromium where that makes a difference.

mod drawing;
mod live;
mod operating;
mod promoting;
mod safety;

use towpath_testkit::client::Method;
use towpath_testkit::{Browser, tools};

use super::support::Served;

/// Ends the test where Chromium is missing.
macro_rules! needs_browser {
    () => {
        if !super::has_browser() {
            return;
        }
    };
}

use needs_browser;

const PROJECT: &str = "/projects/default";
const DEV: &str = "/projects/default/stages/dev";

fn has_browser() -> bool {
    tools::require(&Browser::PROGRAMS)
}

impl Served<'_> {
    /// Signs in on the way to `path`.
    fn visit(&self, browser: Browser, token: &str, path: &str) -> Browser {
        browser.open(&format!("{}{path}", self.url));
        browser.fill("#token", token);
        browser.click("button", "Sign in");
        browser.sees(".bar:has(.avatar)", "Towpath");
        browser
    }

    /// As the admin.
    fn browse(&self, path: &str) -> Browser {
        self.visit(Browser::start(), &self.token, path)
    }

    /// The status and the HTML.
    pub(crate) fn page(&self, token: &str, path: &str) -> (u16, String) {
        let request = self.anonymous(Method::GET, path).bearer_auth(token);
        let reply = request.header("accept", "text/html").send().unwrap();
        (reply.status().as_u16(), reply.text().unwrap())
    }

    /// The status and the HTML of the page that it leads to.
    fn submit(&self, token: &str, path: &str, form: &str) -> (u16, String) {
        let request = (self.anonymous(Method::POST, path).bearer_auth(token))
            .header("accept", "text/html")
            .header("content-type", "application/x-www-form-urlencoded");
        let reply = request.body(form.to_owned()).send().unwrap();
        (reply.status().as_u16(), reply.text().unwrap())
    }
}

#[track_caller]
fn assert_quiet(browser: &Browser) {
    assert_eq!(browser.complaints(), [""; 0]);
}
