//! The one place where the `git` program is run.
//!
//! The user's configuration applies to how a remote is reached, and not to what is sent or stored.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use towpath_net::{Privilege, TRUST_VARIABLES, mask_url_passwords, redact};

use crate::address::Transport;
use crate::{Error, Hint, Mirror, confinement};

const OLDEST_VERSION: (u32, u32) = (2, 39);

/// `git://` has no way to notice a stalled server, so its calls get a ceiling.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(600);

/// Set for us when a git hook or alias runs Towpath, and meant for another repository.
const FOREIGN_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// They find git's own parts and the way out, and lead to no credential of a remote's.
const IMPERSONAL_VARIABLES: &[&str] = &[
    "PATH",
    "GIT_EXEC_PATH",
    "LD_LIBRARY_PATH",
    "TMPDIR",
    "GIT_HTTP_LOW_SPEED_LIMIT",
    "GIT_HTTP_LOW_SPEED_TIME",
    "http_proxy",
    "https_proxy",
    "HTTPS_PROXY",
    "no_proxy",
    "NO_PROXY",
];

pub(crate) struct Git {
    command: Command,
    settings: usize,
    input: Vec<u8>,
    deadline: Option<Instant>,
}

impl Git {
    pub(crate) fn new(repository: &Path, deadline: Option<Instant>) -> Self {
        let mut command = Command::new("git");
        for name in FOREIGN_VARIABLES {
            command.env_remove(name);
        }
        // Ours are added after any settings that the user gives through the environment.
        let inherited = env::var("GIT_CONFIG_COUNT").ok();
        let settings = inherited.and_then(|count| count.parse::<u16>().ok());
        Self::of(
            command,
            settings.map_or(0, usize::from),
            repository,
            deadline,
        )
    }

    /// With nothing of the user's: no configuration, helper, `.netrc`, agent or Kerberos ticket.
    pub(crate) fn impersonal(repository: &Path, deadline: Option<Instant>) -> Self {
        let kept = IMPERSONAL_VARIABLES.iter().chain(&TRUST_VARIABLES);
        let mut command = Command::new("git");
        command
            .env_clear()
            .envs(kept.filter_map(|name| Some((name, env::var_os(name)?))))
            .env("HOME", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("KRB5CCNAME", "FILE:/dev/null");
        Self::of(command, 0, repository, deadline)
    }

    fn of(command: Command, settings: usize, repository: &Path, deadline: Option<Instant>) -> Self {
        let mut git = Self {
            command,
            settings,
            input: Vec::new(),
            deadline,
        };
        git.env("GIT_DIR", repository)
            .env("LC_ALL", "C")
            // A pin may be removed while git lists them.
            .env("GIT_REF_PARANOIA", "0")
            .config("core.hooksPath", "/dev/null")
            .config("protocol.ext.allow", "never");
        git
    }

    pub(crate) fn args(&mut self, args: &[&str]) -> &mut Self {
        self.command.args(args);
        self
    }

    pub(crate) fn path(&mut self, argument: &Path) -> &mut Self {
        self.command.arg(argument);
        self
    }

    pub(crate) fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.command.env(name, value);
        self
    }

    /// One that has been set with [`Self::env`].
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let (_, value) = self.command.get_envs().find(|it| it.0 == name)?;
        Some(value?.to_string_lossy().into_owned())
    }

    /// Like `-c`, but out of sight of `ps`, and `key` may contain `=`.
    pub(crate) fn config(&mut self, key: &str, value: &str) -> &mut Self {
        let index = self.settings;
        self.settings += 1;
        self.env(&format!("GIT_CONFIG_KEY_{index}"), key)
            .env(&format!("GIT_CONFIG_VALUE_{index}"), value)
            .env("GIT_CONFIG_COUNT", (index + 1).to_string())
    }

    pub(crate) fn input(&mut self, input: String) -> &mut Self {
        self.input = input.into_bytes();
        self
    }

    pub(crate) fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    pub(crate) fn run(&mut self) -> Result<Output, towpath_process::Error> {
        towpath_process::run(&mut self.command, &self.input, self.deadline)
    }
}

impl Mirror {
    pub(crate) fn git(&self) -> Git {
        match self.shared.guard.allows(Privilege::OwnCredentials) {
            true => Git::new(self.directory().path(), self.deadline),
            false => Git::impersonal(self.directory().path(), self.deadline),
        }
    }

    /// Runs a command that talks to the remote. A non-zero exit is not an error here.
    pub(crate) fn talk(&self, action: &'static str, git: &mut Git) -> Result<Output, Error> {
        let (address, guard) = (&self.shared.address, &self.shared.guard);
        if self
            .deadline
            .is_some_and(|deadline| deadline <= Instant::now())
        {
            return Err(self.timed_out(action));
        }
        if address.transport == Transport::Daemon {
            git.deadline.get_or_insert(Instant::now() + DAEMON_TIMEOUT);
        }
        for (name, value) in [
            ("GIT_HTTP_LOW_SPEED_LIMIT", "1"),
            ("GIT_HTTP_LOW_SPEED_TIME", "120"),
        ] {
            if env::var_os(name).is_none() {
                git.env(name, value);
            }
        }
        if self.shared.insecure {
            git.env("GIT_SSL_NO_VERIFY", "1");
        }
        let _key = self.shared.credentials.apply(git, address, guard)?;
        confinement::pin(guard, address, action, git)?;
        git.run().map_err(|error| match error {
            towpath_process::Error::TimedOut { .. } => self.timed_out(action),
            error => error.into(),
        })
    }

    /// Like [`Self::talk`], for a command that must succeed. Returns its standard output.
    pub(crate) fn ask(&self, action: &'static str, git: &mut Git) -> Result<Vec<u8>, Error> {
        let output = self.talk(action, git)?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(self.failed(action, &output))
        }
    }

    pub(crate) fn failed(&self, action: &'static str, output: &Output) -> Error {
        let said = said(output);
        confinement::refused_redirect(&self.shared.guard, self.url(), &said).unwrap_or_else(|| {
            Error::Remote {
                action,
                url: self.url().to_owned(),
                hint: Hint::pick(&said),
                said,
            }
        })
    }

    pub(crate) fn timed_out(&self, action: &'static str) -> Error {
        let url = self.url().to_owned();
        Error::TimedOut { action, url }
    }
}

/// Standard error, made fit to show.
pub(crate) fn said(output: &Output) -> String {
    const MOST_LINES: usize = 40;
    const NOISE: &[&str] = &[
        "hint:",
        "error: failed to push some refs",
        "error: unable to read askpass response",
        "fatal: Could not read from remote repository",
        "Please make sure you have the correct access rights",
        "and the repository exists",
        "Warning: Permanently added",
    ];
    let text = printable(&String::from_utf8_lossy(&output.stderr));
    let lines: Vec<_> = text
        .lines()
        .map(str::trim_end)
        .filter(|line| !matches!(*line, "" | "remote:"))
        .filter(|line| !NOISE.iter().any(|noise| line.starts_with(noise)))
        .collect();
    lines[lines.len().saturating_sub(MOST_LINES)..].join("\n")
}

/// A server's words without secrets or terminal controls.
pub(crate) fn printable(text: &str) -> String {
    let text = mask_url_passwords(&redact(text));
    text.replace(
        |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'),
        "",
    )
}

/// The version of the `git` program, if it is new enough.
pub fn version() -> Result<String, Error> {
    let output = towpath_process::run(Command::new("git").arg("version"), &[], None)?;
    supported_version(String::from_utf8_lossy(&output.stdout).trim())
}

fn supported_version(line: &str) -> Result<String, Error> {
    let version = line.split(' ').nth(2).unwrap_or_default();
    let mut numbers = version.split('.').map_while(|number| number.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(found) if found >= OLDEST_VERSION => Ok(version.to_owned()),
        _ => Err(Error::OldGit {
            found: line.to_owned(),
        }),
    }
}

/// The name and email that `git commit` would be given in the current directory.
pub fn user_identity() -> Option<(String, String)> {
    let part = |variable, key| {
        let given = env::var(variable).ok().filter(|value| !value.is_empty());
        given.or_else(|| user_setting(key))
    };
    Some((
        part("GIT_AUTHOR_NAME", "user.name")?,
        part("GIT_AUTHOR_EMAIL", "user.email")?,
    ))
}

fn user_setting(key: &str) -> Option<String> {
    static SETTINGS: LazyLock<String> = LazyLock::new(|| {
        let mut command = Command::new("git");
        command.args(["config", "-z", "--get-regexp", r"^user\.(name|email)$"]);
        let output = towpath_process::run(&mut command, &[], None);
        String::from_utf8(output.map(|output| output.stdout).unwrap_or_default())
            .unwrap_or_default()
    });
    let mut settings = SETTINGS
        .rsplit('\0')
        .filter_map(|setting| setting.split_once('\n'));
    let (_, value) = settings.find(|(name, _)| *name == key)?;
    (!value.is_empty()).then(|| value.to_owned())
}

/// `core.sshCommand`, if it is set outside any one repository.
pub(crate) fn configured_ssh() -> Option<String> {
    static COMMAND: LazyLock<Option<String>> = LazyLock::new(|| {
        let mut git = Git::new(Path::new("/dev/null"), None);
        let output = git.args(&["config", "core.sshCommand"]).run();
        let output = output.ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    });
    COMMAND.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        let check = |line| supported_version(line).ok();
        assert_eq!(
            check("git version 2.39.3 (Apple Git-146)").unwrap(),
            "2.39.3"
        );
        assert_eq!(check("git version 2.100.0").unwrap(), "2.100.0");
        assert_eq!(check("git version 3.0.0.rc1").unwrap(), "3.0.0.rc1");
        assert_eq!(check("git version 2.9.5"), None);
        assert_eq!(check("git version 2.38.1"), None);
        assert_eq!(check(""), None);
    }
}
