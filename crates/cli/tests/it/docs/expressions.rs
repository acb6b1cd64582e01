//! The expressions that are shown with a result, each evaluated in the place that it is for.

use serde_json::{Map, Value, json};
use towpath_testkit::StandIn;
use towpath_testkit::client::{self, Method};
use towpath_testkit::stand_in::Response;

use super::Reader;
use super::page::{Page, code_spans};
use crate::notifications::{Hook, channel, router};
use crate::server::support::Served;
use crate::support::*;

/// The sections of `functions.md` that need more than the evaluator. Each has a test here.
const PLACES: [&str; 5] = [
    "In a promotion",
    "In a reply's expressions",
    "In a metric's conditions",
    "In an EventRouter",
    "In a generic receiver",
];

/// The results in a section, by their expressions.
fn examples(place: &str) -> Map<String, Value> {
    assert!(PLACES.contains(&place));
    let (page, heading) = (Page::read("docs/functions.md"), format!("## {place}"));
    let section = page.prose().skip_while(|it| *it != heading);
    let rows = section.skip_while(|it| !it.starts_with('|')).skip(2);
    let example = |row| match Vec::from_iter(code_spans(row))[..] {
        [.., example, result] => (example.to_owned(), serde_json::from_str(result).unwrap()),
        _ => panic!("no example in {row}"),
    };
    let all = Map::from_iter(rows.take_while(|it| it.starts_with('|')).map(example));
    assert!(!all.is_empty());
    all
}

/// Gives all their results as the text of one JSON list, so that none takes another type on the way.
fn template(shown: &Map<String, Value>) -> String {
    let examples = Vec::from_iter(shown.keys().cloned()).join(", ");
    format!("${{{{ unsafeQuote([{examples}]) }}}}")
}

#[track_caller]
fn assert_results(shown: &Map<String, Value>, text: &[u8]) {
    let results: Vec<Value> = serde_json::from_slice(text).unwrap();
    assert_eq!(&Map::from_iter(shown.keys().cloned().zip(results)), shown);
}

#[test]
fn every_place_is_tested() {
    let page = Page::read("docs/functions.md");
    let headings = page.prose().filter_map(|it| it.strip_prefix("## "));
    let places = headings.skip_while(|it| *it != "Methods").skip(1);
    assert_eq!(Vec::from_iter(places), PLACES);
}

#[test]
fn templates_give_the_results_that_are_shown() {
    let page = Page::read("docs/expressions.md");
    let rows = page.prose().skip_while(|it| !it.starts_with("| template"));
    let (mut templates, mut shown) = (Map::new(), Map::new());
    for row in rows.take_while(|it| it.starts_with('|')).skip(2) {
        let cells = Vec::from_iter(code_spans(row));
        templates.insert(row.to_owned(), cells[0].into());
        shown.insert(row.to_owned(), serde_json::from_str(cells[1]).unwrap());
    }
    assert!(shown.len() > 10);
    let commit = json!({"repoURL": "https://git.example/app", "id": "1234567890".repeat(4)});
    let step = json!({"uses": "compose-output", "as": "all", "config": templates});
    let user = User::with(&[
        &format!("{}\ncommits: [{commit}]", releases("app", &["1.2"])),
        &stage("dev", "direct: true", &format!("- {step}")),
    ]);
    let promotion = user.json("promote dev --freight app-1.2");
    assert_eq!(promotion["outputs"]["all"], Value::from(shown));
}

#[test]
fn the_first_example_is_computed_for_each_stage() {
    let user = User::new();
    let config = Reader::of("docs/expressions.md", &user).block("image:");
    let spec = "
  template:
    from: app
    vars: {repo: registry.example/app}
    steps:
      - uses: compose-output
        as: all
        config:
          CONFIG
  stages: [name: dev, name: prod]";
    let spec = spec.replace("CONFIG", &config.replace('\n', "\n          "));
    let commit = json!({"repoURL": "https://git.example/app", "id": "1234567890".repeat(4)});
    user.declare(&[
        &format!("{}\ncommits: [{commit}]", releases("app", &["1.10"])),
        &resource("Pipeline", "shop", &spec).replace("kargo.akuity.io", "towpath.dev"),
    ]);
    for (stage, replicas) in [("dev", 1), ("prod", 3)] {
        assert_eq!(
            user.json(&format!("promote {stage}"))["outputs"]["all"],
            json!({"image": "registry.example/app:1.10", "short": "1234567", "replicas": replicas})
        );
    }
}

const RESOURCES: &str = "\
{apiVersion: v1, kind: Secret, metadata: {name: tracker}, stringData: {token: planted-1}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {tier: gold}}
---
apiVersion: v1
kind: Secret
metadata: {name: pager, namespace: towpath-shared-resources, labels: {towpath.dev/cred-type: generic}}
stringData: {apiKey: planted-2}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: company, namespace: towpath-shared-resources}
data: {domain: acme.example}";

#[test]
fn in_a_promotion() {
    let shown = examples("In a promotion");
    let task = json!({"steps": [
        {"uses": "compose-output", "as": "lookup", "config": {"owner": "ada"}},
        {"uses": "compose-output", "as": "all", "config": {"text": template(&shown)}},
    ]});
    let dev = "- uses: set-metadata\n  config:\n    updates:\n    \
        - {kind: Freight, name: '${{ ctx.targetFreight.name }}', values: {tested: true}}\n    \
        - {kind: Stage, name: dev, values: {slot: blue}}";
    let prod = "- {uses: compose-output, as: open-ticket, config: {id: OPS-7}}\n\
        - {task: {name: examples}, as: examples}";
    let request =
        |sources| format!("{{origin: {{kind: Warehouse, name: ferry}}, sources: {sources}}}");
    let artifacts = format!(
        "\ncommits: [{{repoURL: 'https://git.example/ferry', id: {}}}]\n\
         charts: [{{repoURL: 'https://charts.example', name: ferry, version: 2.0.1}}]",
        "1a2b3c4d".repeat(5)
    );
    let user = User::with(&[
        &(releases("ferry", &["1.10"]) + &artifacts),
        &stage_requesting("dev", &request("{direct: true}"), dev),
        &(stage_requesting("prod", &request("{stages: [dev]}"), prod)
            + "\n  vars: [{name: region, value: eu}]"),
        &resource("PromotionTask", "examples", &task.to_string()),
        RESOURCES,
    ]);
    user.ok("promote dev");
    let text = &user.json("promote prod")["outputs"]["examples"]["text"];
    assert_results(&shown, text.as_str().unwrap().as_bytes());
}

#[test]
fn in_a_reply() {
    let shown = examples("In a reply's expressions");
    let reply = Response::new(200).header("X-Tag", "a").header("X-Tag", "b");
    let server = StandIn::sequence([reply.json(&json!({"state": "passed"}))]);
    let output = |it| json!({"name": it, "fromExpression": it});
    let config = json!({"url": server.url(), "outputs": Vec::from_iter(shown.keys().map(output))});
    let steps = json!([{"uses": "http", "as": "all", "config": config}]);
    let ran = User::new().steps(&steps.to_string()).exits(0);
    assert_eq!(ran.json()["outputs"]["all"], Value::from(shown));
}

#[test]
fn in_a_metric() {
    let measured = json!({"errors": "3", "ratio": "0.25"});
    let server = StandIn::sequence([Response::new(200).json(&measured)]);
    let metric = |(number, (example, result))| {
        json!({
            "name": format!("row-{number}"),
            "consecutiveErrorLimit": 0,
            "successCondition": format!("{example} == {result}"),
            "provider": {"web": {"url": server.url()}},
        })
    };
    let shown = examples("In a metric's conditions");
    let spec = json!({"metrics": Vec::from_iter(shown.iter().enumerate().map(metric))});
    let user = User::with(&[
        &releases("app", &["v1"]),
        &(stage("dev", "direct: true", NO_OP)
            + "\n  verification: {analysisTemplates: [name: all]}"),
        &resource("AnalysisTemplate", "all", &spec.to_string())
            .replace("kargo.akuity.io", "argoproj.io"),
    ]);
    user.ok("promote dev");
    assert!(user.json("get freight app-v1")["status"]["verifiedIn"]["dev"].is_object());
    assert_eq!(server.take_requests().len(), shown.len());
}

#[test]
fn in_a_router() {
    let (shown, hook) = (examples("In an EventRouter"), Hook::new());
    let output = format!("output: {}", json!(template(&shown)));
    let user = User::with(&[
        &releases("app", &["v1"]),
        &stage("prod", "direct: true", NO_OP),
        &channel("hook", "http: {}", &json!({"url": hook.0.url()})),
        &router("all", "PromotionSucceeded", "name: hook", &output),
    ]);
    user.ok("promote prod");
    assert_results(&shown, &hook.0.take_requests()[0].body);
}

#[test]
fn in_a_receiver() {
    let shown = examples("In a generic receiver");
    let action = |(number, (example, result))| {
        json!({
            "action": "Refresh",
            "parameters": {"team": "shop"},
            "whenExpression": format!("request.params('row') == '{number}' && {example} == {result}"),
            "targetSelectionCriteria": [{"kind": "Warehouse", "name": "app"}],
        })
    };
    let actions = Vec::from_iter(shown.iter().enumerate().map(action));
    let receiver =
        json!({"name": "ci", "generic": {"secretRef": {"name": "ci"}, "actions": actions}});
    let operator = User::with(&[
        &releases("app", &[]),
        &resource(
            "ProjectConfig",
            "default",
            &json!({"webhookReceivers": [receiver]}).to_string(),
        ),
        &secret("ci", "generic", &json!({"secret": "a-long-webhook-secret"})),
    ]);
    let server = Served::start(&operator, "");
    let url = &column(&server.get("/api/v1/webhooks"), "url")[0];
    for (number, example) in shown.keys().enumerate() {
        let request = client::request(Method::POST, &format!("{url}?env=prod&row={number}"));
        let request = request.header("X-Tag", "a").header("X-Tag", "b");
        let request = request.body(r#"{"image": "registry.example/ferry:1.10"}"#);
        let reply = request.send().unwrap().text().unwrap();
        assert!(reply.contains("default/app"), "{example}: {reply}");
    }
}
