use std::env;
use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use tempfile::TempDir;
use towpath_git::{
    Entry, EntryKind, Mirror, Mirrors, NewCommit, ObjectId, Push, Remote, Revision, Signature,
};
use towpath_net::{Auth, Secret};
use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo, hermetic_git};
use towpath_testkit::tools;

pub(crate) struct Cache(TempDir);

impl Cache {
    pub(crate) fn new() -> Self {
        Self(TempDir::with_prefix("a cache 100% ").unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn try_open(&self, url: &str, auth: Auth) -> Result<Mirror, towpath_git::Error> {
        let (url, insecure) = (url.to_owned(), false);
        Mirrors::new(self.path().to_owned()).open(&Remote {
            url,
            auth,
            insecure,
        })
    }

    pub(crate) fn open_as(&self, url: &str, auth: Auth) -> Mirror {
        self.try_open(url, auth).unwrap()
    }

    pub(crate) fn open(&self, url: &str) -> Mirror {
        self.open_as(url, Auth::Ambient)
    }

    /// The folder of the only mirror.
    pub(crate) fn folder(&self) -> PathBuf {
        let mut folders = fs::read_dir(self.path().join("git")).unwrap();
        folders.next().unwrap().unwrap().path()
    }

    pub(crate) fn git(&self, args: &[&str]) -> String {
        tools::run(hermetic_git().current_dir(self.folder()).args(args))
    }

    pub(crate) fn assert_sound(&self) {
        self.git(&["fsck", "--strict"]);
    }

    pub(crate) fn assert_free_of(&self, secret: &str) {
        let found = Command::new("grep")
            .args(["-rlF", secret])
            .arg(self.path())
            .output();
        assert_eq!(found.unwrap().status.code(), Some(1));
    }
}

/// A remote behind HTTP, and a mirror of it.
pub(crate) struct World {
    pub(crate) repo: Repo,
    pub(crate) server: GitHttp,
    pub(crate) cache: Cache,
    pub(crate) mirror: Mirror,
}

impl World {
    pub(crate) fn new() -> Self {
        let (repo, cache) = (Repo::new(), Cache::new());
        let server = GitHttp::serve(repo.root());
        let mirror = cache.open(&server.url(BARE_NAME));
        Self {
            repo,
            server,
            cache,
            mirror,
        }
    }

    pub(crate) fn url(&self) -> String {
        self.server.url(BARE_NAME)
    }

    pub(crate) fn commit(&self, message: &str) -> ObjectId {
        id(&self.repo.commit(message, &[("file", message)]))
    }

    pub(crate) fn on_remote(&self, args: &[&str]) -> String {
        tools::run(hermetic_git().current_dir(self.repo.bare_path()).args(args))
    }

    /// A straight history, oldest first.
    pub(crate) fn line(&self, length: usize) -> Vec<ObjectId> {
        self.graph(&Vec::from_iter(
            (0..length).map(|at| Vec::from_iter(at.checked_sub(1))),
        ))
    }

    /// One commit for each list of parents, with `main` at the last. Dates run backwards.
    pub(crate) fn graph(&self, parents: &[Vec<usize>]) -> Vec<ObjectId> {
        let mut stream = String::new();
        for (at, parents) in parents.iter().enumerate() {
            let (mark, time) = (at + 1, 1_700_000_000 - at);
            writeln!(stream, "commit refs/heads/main\nmark :{mark}").unwrap();
            writeln!(
                stream,
                "committer T <t@example.com> {time} +0000\ndata <<.\n{at}\n."
            )
            .unwrap();
            for (nth, parent) in parents.iter().enumerate() {
                let word = if nth == 0 { "from" } else { "merge" };
                writeln!(stream, "{word} :{}", parent + 1).unwrap();
            }
            writeln!(
                stream,
                "M 100644 inline file-{}\ndata <<.\n{at}\n.\nget-mark :{mark}",
                at % 7
            )
            .unwrap();
        }
        let path = self.repo.root().join("stream");
        fs::write(&path, stream).unwrap();
        let mut import = hermetic_git();
        import
            .current_dir(self.repo.bare_path())
            .args(["fast-import", "--force"]);
        tools::run(import.stdin(File::open(path).unwrap()))
            .lines()
            .map(id)
            .collect()
    }

    pub(crate) fn requests_during(&self, work: impl FnOnce()) -> usize {
        let before = self.server.requests();
        work();
        self.server.requests() - before
    }
}

pub(crate) fn id(text: &str) -> ObjectId {
    text.parse().unwrap()
}

pub(crate) fn basic(username: &str, password: &str) -> Auth {
    let (username, password) = (username.to_owned(), Secret::new(password));
    Auth::Basic { username, password }
}

pub(crate) fn resolve(mirror: &Mirror, revision: Revision) -> Option<ObjectId> {
    let found = mirror.resolve(&[revision]).unwrap().remove(0);
    found.map(|found| found.commit)
}

pub(crate) fn tip(mirror: &Mirror, branch: &str) -> Option<ObjectId> {
    resolve(mirror, Revision::Branch(branch.to_owned()))
}

pub(crate) fn signature() -> Signature {
    Signature {
        name: "Test".to_owned(),
        email: "test@example.com".to_owned(),
        time: Timestamp::from_second(1_700_000_000).unwrap(),
    }
}

pub(crate) fn new_commit(tree: ObjectId, parent: Option<ObjectId>, message: &str) -> NewCommit {
    let (author, committer, message) = (signature(), signature(), message.to_owned());
    NewCommit {
        tree,
        parent,
        author,
        committer,
        message,
    }
}

/// A push to `main` of a commit on `base` that adds the file `name`.
pub(crate) fn candidate(mirror: &Mirror, base: Option<ObjectId>, name: &str) -> Push {
    let tree = base.map_or(ObjectId::empty_tree(), |base| {
        mirror.commit(base).unwrap().tree
    });
    let mut entries = mirror.read_tree(tree).unwrap();
    entries.push(Entry {
        name: name.into(),
        kind: EntryKind::File,
        id: mirror.write_blob(name.as_bytes()).unwrap(),
    });
    let tree = mirror.write_tree(entries).unwrap();
    Push {
        commit: mirror.write_commit(&new_commit(tree, base, name)).unwrap(),
        branch: "main".to_owned(),
        expected: base,
    }
}

/// Fetches `main` and pushes the file `name` on top of it.
pub(crate) fn land(mirror: &Mirror, name: &str) -> ObjectId {
    let push = candidate(mirror, tip(mirror, "main"), name);
    assert_eq!(mirror.push(&push).unwrap(), towpath_git::Pushed::Landed);
    push.commit
}

/// A user with a home of their own. A process cannot safely change its environment, so a test
/// that needs one runs itself again, and the second run finds its [`User::url`].
pub(crate) struct User {
    home: TempDir,
    command: Command,
}

impl User {
    pub(crate) fn new(test: &str, gitconfig: &str) -> Self {
        let home = TempDir::new().unwrap();
        fs::write(home.path().join(".gitconfig"), gitconfig).unwrap();
        let mut command = Command::new(env::current_exe().unwrap());
        command
            .args(["--exact", test])
            .current_dir(home.path())
            .env_clear();
        command
            .env("PATH", tools::path_env())
            .env("HOME", home.path())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        Self { home, command }
    }

    pub(crate) fn url() -> Option<String> {
        env::var("TOWPATH_TEST_URL").ok()
    }

    pub(crate) fn home(&self) -> &Path {
        self.home.path()
    }

    pub(crate) fn env(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> &mut Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn run(&mut self, url: &str) {
        let report = tools::run(self.command.env("TOWPATH_TEST_URL", url));
        assert!(report.contains("1 passed"), "{report}");
    }
}

pub(crate) fn write_script(path: &Path, body: &str) {
    use std::os::unix::fs::PermissionsExt;
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
