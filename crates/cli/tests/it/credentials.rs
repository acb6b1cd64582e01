use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::BARE_NAME;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Gitea, Image, Registry, StandIn, Transport, tools};

use crate::end_to_end::gitea_repo;
use crate::support::*;

fn declare(user: &User, url: &str, secrets: &[&str]) {
    let rest = [
        releases("app", &["v1"]),
        auto("dev"),
        stage("dev", "direct: true", &set_tag(url)),
    ];
    user.declare(&[secrets, &rest.each_ref().map(String::as_str)].concat());
}

#[test]
fn wrong_credentials_are_named_and_the_next_run_goes_on() {
    if !tools::require(&["gitea"]) {
        return;
    }
    let (gitea, user) = (Gitea::shared(), User::new());
    let (repo, url) = gitea_repo("wrong-credentials");
    let with = |password| {
        secret(
            "git",
            "git",
            &json!({"repoURL": url, "username": gitea.user(), "password": password}),
        )
    };
    declare(&user, &url, &[&with("not-the-password")]);
    user.run("run")
        .exits(1)
        .says("the credentials are missing, wrong or lack access")
        .says("the last Secret used was `git`")
        .hides("not-the-password");
    user.run("doctor")
        .exits(1)
        .prints("with the Secret `git`: cannot read");
    assert_eq!(user.running(), ["-"]);

    declare(&user, &url, &[&with(gitea.password())]);
    user.ok("run");
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
    assert_eq!(user.phases("dev"), ["Succeeded", "Errored"]);
}

#[test]
fn an_ssh_key_in_a_secret() {
    if !tools::require(&["gitea", "ssh", "ssh-keygen"]) {
        return;
    }
    let (gitea, user) = (Gitea::shared(), User::new());
    let (repo, _) = gitea_repo("ssh-key");
    tools::run(
        user.program("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", "", "-f", "key"]),
    );
    gitea.add_ssh_key(&user.read("key.pub"));
    let url = gitea.ssh_url("ssh-key");
    declare(
        &user,
        &url,
        &[&secret(
            "git",
            "git",
            &json!({"repoURL": url, "password": "unused"}),
        )],
    );
    user.run("run")
        .exits(1)
        .says("the Secret `git`")
        .says("needs an `sshPrivateKey`");

    declare(
        &user,
        &url,
        &[&secret(
            "git",
            "git",
            &json!({"repoURL": url, "sshPrivateKey": user.read("key")}),
        )],
    );
    user.ok("run");
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
    user.assert_nothing_holds("PRIVATE KEY");
}

#[test]
fn exact_addresses_outrank_patterns_and_the_project_outranks_shared_secrets() {
    let (repo, user) = (deploy_repo(), User::new());
    let server = GitHttp::serve(repo.root());
    server.require_basic_auth("bot", "right-password");
    let url = server.url(BARE_NAME);
    let pattern = |name, password| {
        secret(
            name,
            "git",
            &json!({"repoURL": "^http://127", "repoURLIsRegex": "true", "username": "bot", "password": password}),
        )
    };
    let exact = |name, password| {
        secret(
            name,
            "git",
            &json!({"repoURL": url.replace(".git", "/"), "username": "bot", "password": password}),
        )
    };
    let shared =
        |secret: String| secret.replace("labels:", "namespace: kargo-shared-resources, labels:");
    for secrets in [
        [pattern("a", "wrong"), exact("b", "right-password\n")],
        [shared(exact("a", "wrong")), pattern("b", "right-password")],
        [
            exact("a", "wrong").replace("type: git", "type: image"),
            shared(pattern("b", "right-password")),
        ],
    ] {
        declare(&user, &url, &[&secrets[0], &secrets[1]]);
        user.ok("doctor").prints("readable with the Secret `b`");
    }
}

#[test]
fn the_users_git_helper_serves_when_no_secret_does() {
    let (repo, user) = (deploy_repo(), User::new());
    let server = GitHttp::serve(repo.root());
    server.require_basic_auth("bot", "from-the-helper");
    declare(&user, &server.url(BARE_NAME), &[]);
    user.run("run").exits(1).says("credentials");

    user.install(
        "git-credential-mine",
        "echo username=bot; echo password=from-the-helper",
    );
    user.write(".gitconfig", "[credential]\nhelper = mine\n");
    user.ok("run");
    repo.git(&["pull", "origin", "main"]);
    assert_eq!(
        repo.git(&["log", "-1", "--format=%s by %an"]),
        "dev v1 by Towpath"
    );
}

#[test]
fn a_password_in_a_url_works_and_is_never_shown_or_stored() {
    let (repo, user) = (deploy_repo(), User::new());
    let server = GitHttp::serve(repo.root());
    server.require_basic_auth("bot", "in-the-url");
    declare(
        &user,
        &server.url(BARE_NAME).replace("://", "://bot:in-the-url@"),
        &[],
    );
    user.ok("plan dev").hides("in-the-url");
    server.go_down_after_push();
    user.run("run").exits(3).hides("in-the-url");
    server.refuse(false);
    for command in [
        "run",
        "doctor",
        "get stages -o yaml",
        "get promotions -o json",
        "history dev -o json",
    ] {
        user.ok(command).hides("in-the-url");
    }
    assert_eq!(log(&repo, "main"), ["dev v1", "start"]);
    user.assert_nothing_holds("in-the-url");
}

#[test]
fn a_docker_credential_helper_and_a_private_ca() {
    if !tools::require(&["docker-registry", "openssl"]) {
        return;
    }
    let registry = Registry::distribution(Transport::Tls);
    registry.push("app", &Image::new("1.0.0"));
    let mut user = User::with(&[&warehouse(&format!(
        "image: {{repoURL: '{}/app'}}",
        registry.host()
    ))]);
    user.run("refresh").exits(1).says("certificate");
    user.set_env("SSL_CERT_FILE", registry.ca_file());
    user.run("refresh").exits(1).says("credentials");

    user.write(
        ".docker/config.json",
        json!({"credHelpers": {registry.host(): "cloud"}}).to_string(),
    );
    let login = json!({"Username": registry.user(), "Secret": registry.password()});
    user.install(
        "docker-credential-cloud",
        &format!("cat >/dev/null; echo '{login}'"),
    );
    assert_eq!(user.discover(), ["1.0.0"]);
}

#[test]
fn a_github_app_reads_with_its_installation_token_within_its_scopes() {
    if !tools::require(&["openssl"]) {
        return;
    }
    let user = User::new();
    let key = tools::run(tools::command("openssl").args(["genrsa", "2048"]));
    let issued = AtomicUsize::new(0);
    let github = StandIn::start(move |request| {
        match (request.path(), request.header("authorization")) {
                ("/api/v3/app/installations/42/access_tokens", _) => Response::new(201)
                    .json(&json!({"token": format!("ghs_token{}", issued.fetch_add(1, Ordering::Relaxed)), "expires_at": "2999-01-01T00:00:00Z"})),
                // `x-access-token:ghs_token` and a number. The answer lists one branch.
                ("/acme/deploy.git/info/refs", Some(login)) if login.starts_with("Basic eC1hY2Nlc3MtdG9rZW46Z2hzX3Rva2Vu") => {
                    Response::new(200)
                        .header(
                            "Content-Type",
                            "application/x-git-upload-pack-advertisement",
                        )
                        .body(format!("001e# service=git-upload-pack\n0000003d{} refs/heads/main\n0000", "1".repeat(40)))
                }
                (path, _) if path.starts_with("/api/v3/repos/") => Response::new(200),
                _ => Response::new(401).header("WWW-Authenticate", "Basic realm=\"git\""),
            }
    });
    let url = format!("{}/acme/deploy.git", github.url());
    let data = json!({"repoURL": url, "githubAppID": 7, "githubAppInstallationID": 42, "githubAppPrivateKey": key});
    let scoped = |repository: &str| {
        let annotation = format!(
            r#"annotations: {{kargo.akuity.io/github-token-scopes: '{{"default": ["{repository}"]}}'}}, labels:"#
        );
        secret("app", "git", &data).replace("labels:", &annotation)
    };
    declare(&user, &url, &[&scoped("deploy")]);
    for _ in 0..2 {
        user.ok("doctor").prints("readable with the Secret `app`");
    }
    // Each run has a new token, and still finds its mirror of the repository.
    let mirrors = std::fs::read_dir(user.path(".cache/towpath/git")).unwrap();
    assert_eq!(
        mirrors
            .filter(|mirror| mirror
                .as_ref()
                .unwrap()
                .file_name()
                .to_str()
                .unwrap()
                .starts_with("deploy-"))
            .count(),
        1
    );
    declare(&user, &url, &[&scoped("other")]);
    user.run("doctor")
        .exits(1)
        .prints("does not let the project default use deploy");
}

#[test]
fn what_expressions_read_from_a_secret_is_masked_everywhere_but_in_the_file() {
    let repo = deploy_repo();
    let update = UPDATE.replace("imageFrom().Tag", "secret(\"api\").token");
    let leak = "\
- {uses: compose-output, as: leak, config: {old: '${{ secrets.api.token }}', encoded: '${{ toBase64(secret(\"api\").token) }}'}}
- {uses: fail, continueOnError: true, config: {message: 'saw ${{ outputs.leak.old }}'}}";
    let user = User::with(&[
        &secret("api", "generic", &json!({"token": "planted-token"})),
        &releases("app", &["v1"]),
        &stage(
            "dev",
            "direct: true",
            &(clone(&repo.url()) + &update + COMMIT + PUSH + leak),
        ),
    ]);
    user.ok("plan dev")
        .prints("+dev: ***")
        .says("saw ***")
        .hides("planted-token");
    for command in [
        "promote dev -o json",
        "get promotions -o yaml",
        "get secrets -o json",
    ] {
        user.ok(command)
            .hides("planted-token")
            .hides("cGxhbnRlZC10b2tlbg");
    }
    assert!(
        repo.read("main", "values.yaml")
            .starts_with("dev: planted-token\n")
    );
    user.assert_nothing_holds("planted-token");

    user.write(
        "towpath.yaml",
        user.read("towpath.yaml")
            .replace("planted-token", "rotated-token")
            .replace(
                "message: '${{ ctx.stage }}",
                "message: '${{ secrets.api.token }}",
            ),
    );
    user.ok("plan dev")
        .prints("-***\n+dev: ***\n staging: v0")
        .hides("-token");
    user.ok("promote dev");
    assert_eq!(log(&repo, "main")[0], "*** v1");
}
