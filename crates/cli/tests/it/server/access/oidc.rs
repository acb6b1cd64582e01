//! Signing in through a real Gitea.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use towpath_net::Url;
use towpath_testkit::client::{self, Method, Response};
use towpath_testkit::{ClosedPort, Gitea, tools};

use super::{STAGES, Served, header, json_of, operator, status};
use crate::support::{User, finish};

/// Gitea has to know the server's address before it has a port. [`Browser`] puts the real one in.
pub(crate) const SITE: &str = "http://towpath.test";
const PASSWORD: &str = "Pa55-word-of-a-test";

/// Registers a client, and returns the flags for it.
pub(crate) fn client_flags(operator: &User) -> String {
    let (issuer, id) = (Gitea::shared().url(), register(operator));
    format!(
        "--external-url {SITE} --oidc-issuer {issuer} --oidc-client-id {id} --oidc-client-secret-file secret"
    )
}

/// Returns the client's id, and writes its secret to the file `secret`.
pub(crate) fn register(operator: &User) -> String {
    let gitea = Gitea::shared();
    let client = json!({
        "name": "towpath",
        "confidential_client": true,
        "redirect_uris": [format!("{SITE}/login/oidc/callback")],
    });
    let client = gitea.call("POST", "user/applications/oauth2", &client);
    operator.write(
        "secret",
        format!("{}\n", client["client_secret"].as_str().unwrap()),
    );
    client["client_id"].as_str().unwrap().to_owned()
}

/// Keeps cookies, follows redirects and fills in forms, all on loopback.
pub(crate) struct Browser {
    server: String,
    /// Takes turns with the server.
    pub(crate) replica: Option<String>,
    cookies: BTreeMap<String, String>,
}

impl Browser {
    /// Of a new user, who has signed in to Gitea.
    pub(crate) fn of(name: &str, server: &Served<'_>) -> Self {
        let (gitea, email) = (Gitea::shared(), format!("{name}@example.com"));
        let user = json!({"username": name, "email": email, "password": PASSWORD, "must_change_password": false});
        gitea.post("admin/users", &user);
        let (server, cookies) = (server.url.clone(), BTreeMap::new());
        let mut browser = Self {
            server,
            cookies,
            replica: None,
        };
        let form = browser.open(&format!("{}/user/login", gitea.url()));
        browser.submit(
            form,
            "/user/login",
            &[("user_name", name), ("password", PASSWORD)],
        );
        browser
    }

    fn send(&mut self, url: &str, form: Option<&str>) -> Response {
        if let Some(replica) = self.replica.as_mut().filter(|_| url.starts_with(SITE)) {
            std::mem::swap(replica, &mut self.server);
        }
        let url = url.replacen(SITE, &self.server, 1);
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        let request = match form {
            Some(form) => (client::single_request(Method::POST, &url).body(form.to_owned()))
                .header("content-type", "application/x-www-form-urlencoded"),
            None => client::single_request(Method::GET, &url),
        };
        let cookies = Vec::from_iter(self.cookies.iter().map(|(name, it)| format!("{name}={it}")));
        let reply = request.header("cookie", cookies.join("; ")).send().unwrap();
        for line in reply.headers().get_all("set-cookie") {
            let pair = line.to_str().unwrap().split(';').next().unwrap();
            let (name, value) = pair.split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        reply
    }

    fn follow(&mut self, mut reply: Response) -> Response {
        while reply.status().is_redirection() {
            let next = reply.url().join(header(&reply, "location")).unwrap();
            reply = self.send(next.as_str(), None);
        }
        reply
    }

    fn open(&mut self, url: &str) -> Response {
        let reply = self.send(url, None);
        self.follow(reply)
    }

    /// With the page's hidden fields.
    fn submit(&mut self, page: Response, action: &str, fields: &[(&str, &str)]) -> Response {
        let (url, html) = (page.url().join(action).unwrap(), page.text().unwrap());
        let hidden = html
            .split(r#"<input type="hidden" name=""#)
            .skip(1)
            .filter_map(|input| {
                let parts: Vec<_> = input.splitn(4, '"').collect();
                (parts[1] == " value=").then_some((parts[0], parts[2]))
            });
        let mut form = Url::parse(SITE).unwrap();
        form.query_pairs_mut()
            .extend_pairs(hidden)
            .extend_pairs(fields);
        let reply = self.send(url.as_str(), form.query());
        self.follow(reply)
    }

    /// Consents, if Gitea asks.
    fn sign_in_at(&mut self, url: &str) -> Response {
        let page = self.open(url);
        match page.url().path() {
            "/login/oauth/authorize" => {
                self.submit(page, "/login/oauth/grant", &[("granted", "true")])
            }
            _ => page,
        }
    }

    pub(crate) fn sign_in(&mut self) -> Response {
        self.sign_in_at(&format!("{SITE}/login/oidc?next=/api/v1/me"))
    }

    pub(crate) fn me(&mut self) -> Value {
        serde_json::from_str(&self.open(&format!("{SITE}/api/v1/me")).text().unwrap()).unwrap()
    }
}

#[test]
fn groups_and_emails_give_roles_and_a_new_address_makes_no_new_person() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let (gitea, operator) = (Gitea::shared(), operator());
    let flags = client_flags(&operator);
    let by_email = "--grant email:OIDC-ann*@example.com=viewer:bank";
    let by_group = "--grant group:oidc-acme:owners=promoter:shop/*-dev";
    let server = Served::start(&operator, &format!("{flags} {by_email} {by_group}"));
    let mut ann = Browser::of("oidc-ann", &server);
    gitea.post(
        "admin/users/oidc-ann/orgs",
        &json!({"username": "oidc-acme"}),
    );
    let form = ann.open(&format!("{SITE}/login/cli")).text().unwrap();
    assert!(form.contains("/login/oidc?next=%2Flogin%2Fcli"), "{form}");

    let me = json_of(ann.sign_in());
    let viewer = json!({"role": "viewer", "project": "bank"});
    let promoter = json!({"role": "promoter", "project": "shop", "stage": "*-dev"});
    assert_eq!(me["grants"], json!([viewer, promoter]));
    assert_eq!(me["email"], "oidc-ann@example.com");
    ann.send(&format!("{SITE}/logout"), Some(""));
    server.run("token list").exits(0).hides("oidc-ann");

    let moved =
        json!({"login_name": "oidc-ann", "source_id": 0, "email": "oidc-moved@example.com"});
    gitea.call("PATCH", "admin/users/oidc-ann", &moved);
    let me = json_of(ann.sign_in());
    assert_eq!(me["grants"], json!([promoter]));
    assert_eq!(me["email"], "oidc-ann@example.com");

    let refusal = Browser::of("oidc-bob", &server).sign_in();
    assert_eq!(refusal.status(), 403);
    assert!(
        refusal
            .text()
            .unwrap()
            .contains("oidc-bob@example.com; in no group) has no role")
    );
    let secret = operator.read("secret");
    operator.assert_nothing_holds(secret.trim());
    server
        .run("audit")
        .prints("oidc-bob")
        .prints("signed in")
        .hides(secret.trim());
    server.stop();

    let server = Served::start(&operator, &format!("{flags} {by_email}"));
    ann.server.clone_from(&server.url);
    assert_eq!(ann.me()["grants"], json!([]));
    server.run("token revoke browser").exits(0);
    assert_eq!(ann.me()["error"], "sign in first");
}

#[test]
fn an_answer_to_any_other_request_signs_nobody_in() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let operator = operator();
    let flags = client_flags(&operator);
    let server = Served::start(
        &operator,
        &format!("{flags} --grant email:*@example.com=viewer:*"),
    );
    let mut cat = Browser::of("oidc-cat", &server);
    for (parameter, logged) in [
        ("state", "not started in this browser"),
        ("nonce", "nonce mismatch"),
        ("code_challenge", "PKCE"),
    ] {
        let start = cat.send(&format!("{SITE}/login/oidc"), None);
        let url = header(&start, "location");
        assert!(url.contains("code_challenge_method=S256"), "{url}");
        let altered = url.replace(&format!("&{parameter}="), &format!("&{parameter}=a"));
        assert_eq!(cat.sign_in_at(&altered).status(), 401, "{parameter}");
        assert_eq!(cat.me()["error"], "sign in first");
        server.run("audit --limit 2").prints(logged);
    }
    assert_eq!(json_of(cat.sign_in())["name"], "oidc-cat");
}

#[test]
fn the_command_line_signs_in_through_the_browser() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let (operator, mut user) = (operator(), User::new());
    let flags = client_flags(&operator);
    let server = Served::start(
        &operator,
        &format!("{flags} --grant email:*@example.com=viewer:shop"),
    );
    let mut dan = Browser::of("oidc-dan", &server);
    user.set_env("BROWSER", "true");
    let mut login = user.start(&format!("login --browser --server {}", server.url));
    let mut notes = BufReader::new(login.stderr.take().unwrap()).lines();
    let first = notes.next().unwrap().unwrap();
    let question = dan.sign_in_at(first.strip_prefix("Sign in at ").unwrap());

    let onward = dan.send(question.url().as_str(), Some(""));
    let (_, code) = header(&onward, "location").split_once("code=").unwrap();
    let stolen = server.post_json(
        "",
        "/login/cli/token",
        &json!({"code": code, "verifier": "another"}),
    );
    assert_eq!(stolen.status(), 401);
    assert!(
        dan.follow(onward)
            .text()
            .unwrap()
            .contains("You can close this page")
    );
    finish(login)
        .exits(0)
        .prints("oidc-dan <oidc-dan@example.com>: viewer:shop");
    let own = user.json(&format!("token list --server {}", server.url));
    assert_eq!(own[0]["name"], "login");
    assert_eq!(own[0]["expiresAt"], dan.me()["token"]["expiresAt"]);

    let page = dan
        .send(&format!("{SITE}/login/cli"), Some(""))
        .text()
        .unwrap();
    let pasted = &page[page.find("tp_").unwrap()..][..67];
    assert_eq!(status(server.get_as(pasted, STAGES)), 200);
    assert_eq!(status(server.request(Method::POST, "/login/cli")), 403);
}

#[test]
fn tokens_work_while_the_provider_is_down() {
    let (operator, closed) = (operator(), ClosedPort::reserve());
    let flags = format!(
        "--oidc-issuer http://{} --oidc-client-id a --grant group:a=admin:*",
        closed.host()
    );
    let server = Served::start(&operator, &flags);
    assert_eq!(status(server.single(Method::GET, "/login/oidc")), 502);
    assert!(
        server.log().contains("connection refused"),
        "{}",
        server.log()
    );
    assert_eq!(status(server.request(Method::GET, STAGES)), 200);
}
