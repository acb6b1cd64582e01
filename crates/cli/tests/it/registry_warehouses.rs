use towpath_testkit::{ClosedPort, Image, Registry, StandIn, chart, tools};

use crate::support::*;

fn watching(registry: &Registry, options: &str) -> User {
    User::with(&[&warehouse(&format!(
        "image: {{repoURL: '{}/app', {options}}}",
        registry.host()
    ))])
}

#[test]
fn images_are_ranked_by_each_strategy() {
    if !tools::require(&["crane"]) {
        return;
    }
    let registry = Registry::crane();
    let push = |tag, day: u8, platforms: &[&str]| {
        registry.push(
            "app",
            &Image::new(tag)
                .created(&format!("2030-01-{day:02}T00:00:00Z"))
                .platforms(platforms),
        )
    };
    let index = push("1.9.0", 3, &["linux/amd64", "linux/arm64/v8"]);
    let signed = push("1.10.0", 1, &["linux/amd64"]);
    push("2.0.0-rc.1", 3, &["linux/amd64"]);
    push("latest", 2, &["linux/amd64"]);
    registry.sign("app", &signed);

    assert_eq!(
        watching(&registry, "").discover(),
        ["2.0.0-rc.1", "1.10.0", "1.9.0"]
    );
    assert_eq!(
        watching(&registry, "semverConstraint: '>=1'").discover(),
        ["1.10.0", "1.9.0"]
    );
    assert_eq!(
        watching(
            &registry,
            "imageSelectionStrategy: Lexical, discoveryLimit: 3"
        )
        .discover(),
        ["latest", "2.0.0-rc.1", "1.9.0"]
    );
    // Two share a build date, and go by their text.
    assert_eq!(
        watching(&registry, "imageSelectionStrategy: NewestBuild").discover(),
        ["2.0.0-rc.1", "1.9.0", "latest", "1.10.0"]
    );
    let on_arm = watching(&registry, "platform: linux/arm64, discoveryLimit: 1").json("refresh");
    assert_eq!(on_arm[0]["freight"]["images"][0]["digest"], index);

    let follower = watching(
        &registry,
        "imageSelectionStrategy: Digest, constraint: latest",
    );
    follower.ok("refresh").prints("new Freight");
    follower.ok("refresh").prints("nothing new");
    let moved = push("latest", 9, &["linux/amd64"]);
    assert_eq!(
        follower.json("refresh")[0]["freight"]["images"][0]["digest"],
        moved
    );
}

#[test]
fn a_failed_or_empty_discovery_removes_no_freight_and_promotes_nothing() {
    if !tools::require(&["crane"]) {
        return;
    }
    let (registry, closed) = (Registry::crane(), ClosedPort::reserve());
    registry.push("app", &Image::new("1.0.0"));
    let user = User::new();
    let declare = |host: &str, range: &str| {
        let subscription = format!("image: {{repoURL: '{host}/app', constraint: {range}}}");
        user.declare(&[
            &warehouse(&subscription),
            &auto("dev"),
            &stage("dev", "direct: true", NO_OP),
        ]);
    };
    declare(&registry.host(), "^2");
    user.ok("run").prints("has no eligible version");
    user.run("promote dev")
        .exits(1)
        .says("there is no Freight for dev")
        .says("has no eligible version");
    declare(&registry.host(), "^1");
    user.ok("run");
    declare(&registry.host(), "^2");
    user.ok("run");
    declare(&closed.host(), "^1");
    user.run("run")
        .exits(1)
        .says("cannot refresh the Warehouse app")
        .says(&closed.host());
    assert_eq!(
        (user.running(), user.phases("dev").len()),
        (vec!["app:1.0.0".to_owned()], 1)
    );
    assert_eq!(items(&user.json("get freight")).len(), 1);
}

#[test]
fn criteria_hold_freight_back_until_versions_agree() {
    if !tools::require(&["crane"]) {
        return;
    }
    let registry = Registry::crane();
    let (web, api) = (
        format!("{}/web", registry.host()),
        format!("{}/api", registry.host()),
    );
    let spec = format!(
        "{{subscriptions: [image: {{repoURL: '{web}'}}, image: {{repoURL: '{api}'}}],
          freightCreationCriteria: {{expression: 'imageFrom(\"{web}\").Tag == imageFrom(\"{api}\").Tag'}}}}"
    );
    let user = User::with(&[&resource("Warehouse", "app", &spec)]);
    registry.push("web", &Image::new("1.1.0"));
    registry.push("api", &Image::new("1.0.0"));
    user.ok("refresh")
        .prints("freightCreationCriteria are not met by web:1.1.0, api:1.0.0");
    registry.push("api", &Image::new("1.1.0"));
    user.ok("refresh").prints("(web:1.1.0, api:1.1.0)");
}

#[test]
fn charts_come_from_an_index_or_a_registry() {
    if !tools::require(&["crane", "helm"]) {
        return;
    }
    let (registry, folder) = (Registry::crane(), tempfile::tempdir().unwrap());
    for version in ["1.2.3+build.5", "1.10.0"] {
        chart::package(folder.path(), "ferry", version);
        registry.push_chart("charts", "ferry", version);
    }
    chart::index(folder.path());
    let server = StandIn::files(folder.path());
    for place in [
        format!("repoURL: '{}', name: ferry", server.url()),
        format!("repoURL: 'oci://{}/charts/ferry'", registry.host()),
    ] {
        let steps =
            "- {uses: compose-output, as: it, config: {version: '${{ chartFrom().Version }}'}}";
        let user = User::with(&[
            &warehouse(&format!("chart: {{{place}}}")),
            &stage("dev", "direct: true", steps),
        ]);
        assert_eq!(user.discover(), ["1.10.0", "1.2.3+build.5"]);
        assert_eq!(
            user.json("promote dev --freight 1.2.3")["outputs"]["it"]["version"],
            "1.2.3+build.5"
        );
        user.declare(&[&warehouse(&format!(
            "chart: {{{place}, semverConstraint: 1.2.3}}"
        ))]);
        assert_eq!(user.discover(), ["1.2.3+build.5"]);
    }
}
