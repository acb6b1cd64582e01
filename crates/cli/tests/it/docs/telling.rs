//! What a server tells people: its notifications, and the links on its pages.

use towpath_testkit::StandIn;
use towpath_testkit::stand_in::Response;

use super::Reader;
use super::replies::is_json_as_shown;
use crate::notifications::{Hook, body};
use crate::server::support::Served;
use crate::support::*;

/// The Stages `web-dev` and `web-prod`, with the releases 1.2.0 and 1.3.0.
fn web(steps: &str) -> String {
    let stages = ["web-dev", "web-prod"].map(|it| stage(it, "direct: true", steps));
    let releases = releases("app", &["1.2.0", "1.3.0"]);
    let releases = releases.replace("registry.example/app", "registry.example/web");
    format!("{releases}\n---\n{}", stages.join("\n---\n"))
}

#[test]
fn notifications() {
    let (user, hook) = (User::new(), Hook::new());
    let slack = StandIn::sequence([Response::new(200).body("ok")]);
    let mut reader = Reader::of("docs/reference/notifications.md", &user);
    reader.replace("https://hooks.slack.com/services/…", &slack.url());
    let steps = reader.block("- uses: send-message")
        + "- {uses: fail, if: '${{ imageFrom().Tag == \"1.3.0\" }}', config: {message: no room}}";
    user.declare(&[
        &web(&steps),
        &reader.block("apiVersion: towpath.dev/v1alpha1\nkind: MessageChannel"),
        &reader.block("apiVersion: towpath.dev/v1alpha1\nkind: EventRouter"),
        &hook.hearing("PromotionSucceeded"),
    ]);
    let posts = |command: &str, code: i32| {
        user.run(&format!("{command} --project shop")).exits(code);
        let bodies = slack.take_requests().into_iter().map(|it| body(&it));
        column(&bodies.collect(), "text")
    };

    let [announcement, outcome] = posts("promote web-dev --freight 1.2.0", 0)
        .try_into()
        .unwrap();
    assert_eq!(announcement, "Migrating the database of *web-dev*");
    assert!(
        outcome.contains("web:1.2.0 to web-dev succeeded"),
        "{outcome}"
    );
    let is_alarm = |text: &String| {
        text.starts_with("<!here> *web-prod* needs attention: ") && text.contains("no room")
    };
    let in_dev = posts("promote web-dev --freight 1.3.0", 1);
    assert!(
        in_dev.len() == 2 && !in_dev[1].contains("<!here>"),
        "{in_dev:?}"
    );
    let in_prod = posts("promote web-prod --freight 1.3.0", 1);
    assert!(
        in_prod.len() == 3 && in_prod.iter().any(is_alarm),
        "{in_prod:?}"
    );

    hook.take();
    let server = Served::start(
        &user,
        "--project shop --external-url https://towpath.example",
    );
    server.run("promote web-prod --freight 1.2.0").exits(0);
    let sent = eventually(|| hook.take().pop());
    assert!(
        is_json_as_shown(&reader.block("{"), &sent, &["timestamp", "id"]),
        "{sent:#}"
    );
}

#[test]
fn links_on_the_web_pages() {
    let user = User::new();
    let reader = Reader::of("docs/reference/web.md", &user);
    let config = "apiVersion: towpath.dev/v1alpha1\nkind: ProjectConfig\nmetadata: {name: default}";
    user.declare(&[&web(NO_OP), &format!("{config}\n{}", reader.block("spec:"))]);
    let freight = user.json("promote web-dev --freight 1.2.0")["freight"]["name"].take();
    let server = Served::start(&user, "");
    let page = |path: &str| {
        let (status, html) = server.page(&server.token, &format!("/projects/default/{path}"));
        assert_eq!(status, 200);
        html
    };
    assert!(
        page("stages/web-prod")
            .contains(r#"href="https://grafana.example/d/app?var-stage=web-prod""#)
    );
    assert!(!page("stages/web-dev").contains("grafana.example"));
    let freight = page(&format!("freight/{}", freight.as_str().unwrap()));
    assert!(freight.contains(r#"href="https://scans.example/1.2.0""#));
    assert!(freight.contains("Known vulnerabilities"));
}
