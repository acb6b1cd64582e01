//! Someone who types a page's commands into one shell, and tries its other blocks, in a test's
//! folder.

use std::cell::RefCell;
use std::os::unix::fs::symlink;
use std::{fs, process, thread};

use towpath_testkit::StandIn;
use towpath_testkit::stand_in::Response;

use super::coverage::is_listed;
use super::page::Page;
use super::script::{Command, commands, examples, is_as_shown};
use crate::server::support::Served;
use crate::support::*;

/// Carries the variables and the working folder from one command to the next.
const MEMORY: &str = ".shell";

/// When it is dropped, the test fails unless all the page's commands have been run, and all its
/// other blocks taken.
pub(crate) struct Reader<'a> {
    user: &'a User,
    page: Page,
    waiting: Vec<Command>,
    /// The blocks that hold no commands.
    untaken: RefCell<Vec<String>>,
    replacements: Vec<(String, String)>,
    /// For all but loopback. It refuses, so a host that was not replaced is not reached either.
    proxy: StandIn,
}

impl<'a> Reader<'a> {
    /// Write the page's name out in the call, which is where `coverage` looks for it.
    pub(crate) fn of(name: &str, user: &'a User) -> Self {
        let page = Page::read(name);
        let mut waiting = commands(&page);
        waiting.retain(|it| !is_listed(name, &it.text));
        let mut untaken = examples(&page);
        untaken.retain(|it| !is_listed(name, it));
        if !user.path(MEMORY).exists() {
            user.write(MEMORY, "");
            fs::create_dir_all(user.path("bin")).unwrap();
            symlink(BINARY, user.path("bin/towpath")).unwrap();
        }
        Self {
            user,
            page,
            waiting,
            untaken: RefCell::new(untaken),
            replacements: Vec::new(),
            proxy: StandIn::start(|_| Response::new(403)),
        }
    }

    /// From now on, puts something of the test's own for a host, a path or a placeholder.
    pub(crate) fn replace(&mut self, written: &str, own: &str) {
        assert!(
            self.page.text.contains(written),
            "no {written} in {}",
            self.page.name
        );
        self.replacements.push((written.to_owned(), own.to_owned()));
    }

    /// As [`Self::replace`], with a path in the test's folder.
    pub(crate) fn relocate(&mut self, written: &str, own: &str) {
        self.replace(written, self.user.path(own).to_str().unwrap());
    }

    /// The next block that starts so, or else the first again. The test has to put it to use.
    pub(crate) fn block(&self, start: &str) -> String {
        let mut untaken = self.untaken.borrow_mut();
        let block = match untaken.iter().position(|it| it.starts_with(start)) {
            Some(place) => untaken.remove(place) + "\n",
            None => self.page.block(start),
        };
        self.replaced(&block)
    }

    /// Runs the test's own commands in the same shell.
    #[track_caller]
    pub(crate) fn prepare(&self, script: &str) -> Ran {
        finish(self.shell(script).spawn().unwrap()).exits(0)
    }

    /// Runs the next command that starts so.
    #[track_caller]
    pub(crate) fn run(&mut self, start: &str) -> Ran {
        let command = self.take(start);
        self.carry_out(&command)
    }

    /// As [`Self::run`], with a line on its standard input.
    #[track_caller]
    pub(crate) fn answer(&mut self, start: &str, line: &str) -> Ran {
        self.user.write("answer", format!("{line}\n"));
        let command = self.take(start);
        self.prepare(&format!("exec < ~/answer\n{}", self.typed(&command)))
    }

    /// As [`Self::run`], and then what is left of its block. Gives all their output.
    #[track_caller]
    pub(crate) fn run_from(&mut self, start: &str) -> Ran {
        let first = self.take(start);
        let mut all = self.carry_out(&first);
        for command in self.take_block(first.block) {
            let ran = self.carry_out(&command);
            all.stdout += &ran.stdout;
            all.stderr += &ran.stderr;
        }
        all
    }

    /// The block that starts so, for a test that has Towpath run it.
    pub(crate) fn script(&mut self, start: &str) -> String {
        let first = self.take(start);
        self.take_block(first.block);
        self.block(start)
    }

    /// Saves each file that the page gives and runs each command, from top to bottom.
    pub(crate) fn follow(mut self) {
        self.save_files();
        for command in std::mem::take(&mut self.waiting) {
            self.carry_out(&command);
        }
    }

    /// The blocks that the page says to save under a name.
    pub(crate) fn save_files(&self) {
        for block in self.page.blocks() {
            if let Some(file) = block.file.filter(|_| !block.has_commands()) {
                self.user.write(file, self.block(block.text));
            }
        }
    }

    /// Starts the next command that starts so, which is a server. It gets a free port, and `flags`.
    pub(crate) fn serve(&mut self, start: &str, flags: &str) -> Served<'a> {
        let command = self.take(start);
        let flags = format!("serve --listen 127.0.0.1:0 {flags}");
        let text = self.typed(&command).replacen("serve", &flags, 1);
        Served::spawn(self.user, self.shell(&format!("exec {text}")))
    }

    #[track_caller]
    fn take(&mut self, start: &str) -> Command {
        let place = self
            .waiting
            .iter()
            .position(|it| it.text.starts_with(start));
        let name = &self.page.name;
        (self.waiting).remove(place.unwrap_or_else(|| panic!("{name} has no more `{start}`")))
    }

    fn take_block(&mut self, block: usize) -> Vec<Command> {
        self.waiting
            .extract_if(.., |it| it.block == block)
            .collect()
    }

    #[track_caller]
    fn carry_out(&self, command: &Command) -> Ran {
        let text = self.typed(command);
        let ran = finish(self.shell(&text).spawn().unwrap());
        let shown = command.shown.as_deref().map(|it| self.replaced(it));
        let (code, printed) = match &shown {
            Some(shown) if shown.starts_with("error: ") => {
                (1, &ran.stderr[ran.stderr.find("error: ").unwrap_or(0)..])
            }
            _ => (0, &ran.stdout[..]),
        };
        let is_right = ran.code == Some(code) && shown.is_none_or(|it| is_as_shown(&it, printed));
        let (name, Ran { stdout, stderr, .. }) = (&self.page.name, &ran);
        assert!(
            is_right,
            "{name}: $ {text}\nended with {:?}:\n{stdout}{stderr}",
            ran.code
        );
        ran
    }

    /// Refuses what would lead out of the test's folder, or to a server's usual port.
    fn typed(&self, command: &Command) -> String {
        let (text, home) = (self.replaced(&command.text), self.user.path(""));
        let is_outside = |word: &String| {
            let is_own = word.starts_with(home.to_str().unwrap());
            word == "sudo"
                || word == "cargo"
                || word.ends_with(":8420")
                || word.starts_with('/') && !is_own
        };
        let outside = shlex::split(&text).unwrap().into_iter().find(is_outside);
        assert_eq!(
            outside, None,
            "{} needs a replacement in: {text}",
            self.page.name
        );
        text
    }

    fn replaced(&self, text: &str) -> String {
        let replace = |text: String, (written, own): &(String, String)| text.replace(written, own);
        self.replacements.iter().fold(text.to_owned(), replace)
    }

    fn shell(&self, script: &str) -> process::Command {
        let script = format!(
            r#". ~/{MEMORY}
trap '{{ export -p; printf "cd %q" "$PWD"; }} > ~/{MEMORY}' EXIT
export {{http,https}}_proxy={} no_proxy=127.0.0.1,localhost
{script}"#,
            self.proxy.url()
        );
        let mut bash = self.user.program("bash");
        bash.args(["-euo", "pipefail", "-c", &script]);
        bash
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            return;
        }
        let name = &self.page.name;
        let asked = Vec::from_iter(self.proxy.take_requests().into_iter().map(|it| it.target));
        assert!(asked.is_empty(), "{name} needs replacements for {asked:?}");
        let left = self.waiting.iter().map(|it| &it.text);
        let left = Vec::from_iter(left.chain(&*self.untaken.get_mut()).cloned()).join("\n");
        assert!(
            left.is_empty(),
            "in {name}, neither run nor listed:\n{left}"
        );
    }
}
