use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use towpath_testkit::stand_in::Response;
use towpath_testkit::{Image, Registry, StandIn, tools};

use super::*;
use crate::docs::Reader;
use crate::server::support::values;
use crate::support::{auto, column, deploy_repo, releases, set_tag, stage};

fn generic(actions: &str) -> String {
    with_receivers(&format!(
        "{{name: any, generic: {{secretRef: {{name: hook}}, actions: [{actions}]}}}}"
    ))
}

#[test]
fn receivers_are_listed_and_a_ci_job_announces_its_image_as_the_manual_says() {
    if !tools::require(&["crane", "curl"]) {
        return;
    }
    let user = User::new();
    let mut reader = Reader::of("docs/reference/webhooks.md", &user);
    reader.replace("{secret: …}", &format!("{{secret: {SECRET}}}"));
    let shop = User::with(&[&reader.block("apiVersion")]);
    let server = Served::start(&shop, "");
    reader.replace("https://towpath.example", &server.url);
    reader.prepare(&format!("export TOWPATH_TOKEN={}", server.token));
    let listed = reader.run("towpath webhooks").stdout;
    let url = listed.split_whitespace().last().unwrap();
    assert_eq!(outcome(signed(url, SECRET, "ping", "{}")), "");
    assert!(outcome(signed(url, "another", "ping", "{}")).starts_with("401"));

    let (registry, deploy) = (Registry::crane(), deploy_repo());
    let image = format!("{}/acme/app", registry.host());
    registry.push("acme/app", &Image::new("1.0.0"));
    let receiver = reader
        .block("- name: ci")
        .replace("ci-webhook", "hook")
        .replace('\n', "\n  ");
    let policy = "promotionPolicies: [{stageSelector: {name: dev}, autoPromotionEnabled: true}]";
    let operator = User::with(&[
        &resource(
            "ProjectConfig",
            "default",
            &format!("\n  {policy}\n  webhookReceivers:\n  {receiver}"),
        ),
        &hook_secret(),
        &watching("app", &format!("image: {{repoURL: {image}}}")),
        &stage("dev", "direct: true", &set_tag(&deploy.url())),
    ]);
    operator.ok("validate --strict");
    let server = Served::start(&operator, "");
    server.eventually("1.0.0", || values(&deploy).starts_with("dev: 1.0.0"));

    registry.push("acme/app", &Image::new("1.1.0"));
    let url = url_of(&server, "ci");
    reader.prepare(&format!(
        "export TOWPATH_WEBHOOK={url} IMAGE={image} TAG=1.1.0"
    ));
    reader.run("curl").prints("default/app");
    server.eventually("1.1.0", || values(&deploy).starts_with("dev: 1.1.0"));
}

#[test]
fn actions_select_by_name_labels_and_repository() {
    let (one, other) = (deploy_repo(), deploy_repo());
    let labelled = |name, labels: &str, url: String| {
        watching(name, &format!("git: {{repoURL: '{url}'}}")).replace(
            "metadata: {",
            &format!("metadata: {{labels: {{{labels}}}, "),
        )
    };
    let action = |by: &str, targets: &str| {
        format!(
            "{{action: Refresh, whenExpression: \"params.by in request.headers('X-By')\", \
             parameters: {{by: {by}, team: \"${{{{ request.params('team') }}}}\"}}, \
             targetSelectionCriteria: [{{kind: Warehouse, {targets}}}]}}"
        )
    };
    let index = |operator| {
        format!(
            "indexSelector: {{matchIndices: [{{key: subscribedURLs, operator: {operator}, \
             value: '${{{{ normalizeGit(request.body.repo) }}}}'}}]}}"
        )
    };
    let team = "labelSelector: {matchLabels: {team: '${{ params.team }}'}}";
    let actions = [
        action("name", "name: '${{ request.body.name }}'"),
        action("team", team),
        action("repo", &index("Equals")),
        action("others", &index("NotEquals")),
        action("both", &format!("{team}, {}", index("Equals"))),
        action(
            "either",
            r#"name: a}, {kind: Warehouse, labelSelector: {matchExpressions: [{key: team, operator: NotIn, values: ["${{ request.header('x-not') }}"]}]}"#,
        ),
    ];
    let operator = User::with(&[
        &generic(&actions.join(", ")),
        &labelled("a", "team: red", one.url()),
        &labelled("b", "team: red", other.url()),
        &labelled("c", "team: '1.10'", one.url()),
    ]);
    operator.ok("validate --strict");
    let server = Served::start(&operator, "");
    let url = url_of(&server, "any");
    let post = |by: &str, query: &str, body: &str| {
        let request =
            client::request(Method::POST, &format!("{url}?{query}")).header("X-Not", "red");
        let request = by.split(' ').fold(request, |it, by| it.header("X-By", by));
        outcome(
            request
                .header("Content-Type", "application/x-www-form-urlencoded")
                .body(body.to_owned()),
        )
    };
    let repo = json!({"repo": one.url()}).to_string();
    for (by, query, body, wanted) in [
        ("nothing", "", "", ""),
        ("name", "", r#"{"name": "b"}"#, "b"),
        ("name", "", "name=c", "c"),
        ("name", "", r#"{"name": "glob:*"}"#, ""),
        ("name", "", r#"{"name": "${{ 'a' }}"}"#, ""),
        ("name", "", r#"{"name": ""}"#, ""),
        ("team", "team=red", "", "a b"),
        ("team", "team=1.10", "", "c"),
        ("team", "", "", ""),
        ("repo", "", &repo, "a c"),
        ("others", "", &repo, "b"),
        ("both", "team=red", &repo, "a"),
        ("either", "", "", "a c"),
        ("team repo", "team=red", &repo, "a b c"),
    ] {
        assert_eq!(post(by, query, body), wanted, "{by} {query} {body}");
    }
    assert_eq!(
        post("name", "", "{}"),
        "422 actions[0].targetSelectionCriteria[0]: `${{ request.body.name }}` must give text, but gave nil"
    );
}

#[test]
fn another_system_wakes_the_promotion_that_waits_for_it() {
    let is_done = Arc::new(AtomicBool::new(false));
    let system = StandIn::start({
        let is_done = Arc::clone(&is_done);
        move |_| Response::new(200).json(&json!({"done": is_done.load(Ordering::SeqCst)}))
    });
    let step = format!(
        "- {{uses: http, config: {{url: '{}', successExpression: response.body.done, pollInterval: 1h}}}}",
        system.url()
    );
    let action = "{action: Refresh, targetSelectionCriteria: [{kind: Promotion, name: '${{ request.body.promotion }}'}]}";
    let operator = User::with(&[
        &generic(action),
        &releases("app", &["v1"]),
        &stage("dev", "direct: true", &step),
        &auto("dev").replace("ProjectConfig", "Project"),
    ]);
    let server = Served::start(&operator, "");
    let url = url_of(&server, "any");
    let wake = |name: &str| deliver(&url, "", &json!({"promotion": name}));
    assert_eq!(wake("unknown"), "");
    server.eventually("it waits", || {
        (operator.ok("history dev").stdout).contains("is not true yet")
    });
    let name = &column(&operator.json("history dev"), "name")[0];
    is_done.store(true, Ordering::SeqCst);
    assert_eq!([wake("unknown"), wake(name)], ["", "resume:dev"]);
    server.eventually("it ends", || operator.phases("dev") == ["Succeeded"]);
    assert_eq!(wake(name), "");
}
