use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use towpath_testkit::tools;

use crate::support::*;

fn gnu_tar(user: &User, arguments: &str) -> String {
    tools::run(
        user.program("tar")
            .current_dir(user.path("work"))
            .args(arguments.split(' ')),
    )
}

fn untar(user: &User, options: &str) -> Ran {
    user.steps(&format!(
        "- {{uses: untar, config: {{inPath: a.tar, outPath: out, {options}}}}}"
    ))
}

fn with_tree() -> User {
    let user = with_files(&[
        ("in/run.sh", "run"),
        ("in/docs/a.md", "a"),
        ("in/.git/config", ""),
        (&format!("in/{}", "long".repeat(40)), "long"),
    ]);
    fs::set_permissions(
        user.path("work/in/run.sh"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    symlink("run.sh", user.path("work/in/link")).unwrap();
    user
}

#[test]
fn tar_writes_the_same_archive_every_time_and_gnu_tar_reads_it() {
    let user = with_tree();
    let pack = || {
        user.steps(
            "- {uses: tar, config: {inPath: in, outPath: in/a.tgz, gzip: true, ignore: docs/}}",
        )
        .exits(0);
        fs::read(user.path("work/in/a.tgz")).unwrap()
    };
    assert_eq!(pack(), pack());
    assert_eq!(
        gnu_tar(&user, "-tzf in/a.tgz").lines().collect::<Vec<_>>(),
        ["link", &"long".repeat(40), "run.sh"]
    );
    let listing = gnu_tar(&user, "-tvzf in/a.tgz");
    assert!(
        listing.contains("link -> run.sh") && listing.contains("-rwxr-xr-x"),
        "{listing}"
    );
}

#[test]
fn untar_replaces_a_folder_with_what_gnu_tar_wrote() {
    for flags in ["-cf", "-czf"] {
        let user = with_tree();
        fs::hard_link(user.path("work/in/run.sh"), user.path("work/in/twin.sh")).unwrap();
        user.write("work/out/old", "");
        gnu_tar(&user, &format!("{flags} a.tar in"));
        untar(&user, "stripComponents: 1, ignore: '*.md'").exits(0);
        assert_eq!(
            written(&user, "out"),
            [&"long".repeat(40), "run.sh", "twin.sh"]
        );
        assert_eq!(
            [user.read("work/out/link"), user.read("work/out/twin.sh")],
            ["run"; 2]
        );
        assert_eq!(user.mode("work/out/run.sh"), 0o755);
    }
}

#[test]
fn an_archive_that_is_unsafe_damaged_or_too_large_changes_nothing() {
    let user = with_files(&[("out/old", ""), ("file", &"x".repeat(4000))]);
    gnu_tar(&user, "-cPf a.tar --transform s,^,../, file");
    untar(&user, "")
        .exits(1)
        .says("../file is outside the archive");
    symlink("../..", user.path("work/link")).unwrap();
    gnu_tar(&user, "-cf a.tar link");
    untar(&user, "")
        .exits(1)
        .says("link is a symbolic link to ../..");

    gnu_tar(&user, "-cf a.tar file");
    fs::File::options()
        .write(true)
        .open(user.path("work/a.tar"))
        .unwrap()
        .set_len(2000)
        .unwrap();
    untar(&user, "").exits(1).says("is not a whole tar archive");
    user.write("work/a.tar", "");
    untar(&user, "").exits(1).says("holds nothing to unpack");
    fs::File::create(user.path("work/hole"))
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    gnu_tar(&user, "-cSf a.tar hole");
    untar(&user, "").exits(1).says("the limit of 1 GiB");
    assert_eq!(written(&user, "out"), ["old"]);
}
