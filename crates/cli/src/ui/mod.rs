//! All that is printed. Results go to standard output, and everything else to standard error.
//!
//! Text passes through [`Line`], which masks passwords and disarms control characters, so that a
//! commit message or tag cannot drive the terminal.

mod data;
mod diagnostic;
mod diff;
mod line;
mod markdown;
mod progress;
mod table;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use indicatif::ProgressBar;
use parking_lot::Mutex;
use serde::Serialize;
use towpath_net::redact;

pub(crate) use data::{yaml, yaml_document};
pub(crate) use line::{BAD, BOLD, DIM, GOOD, Line, NAME, NOTICE, ago, count};
pub(crate) use progress::phase_style;
pub(crate) use table::Table;

use self::markdown::Page;
use crate::args::Format;
use crate::exit::Error;

pub(crate) struct Ui {
    pub(crate) format: Format,
    /// Results are only being shown on the way to a question.
    is_all_notes: bool,
    colours_results: bool,
    colours_notes: bool,
    /// With `-o markdown`: results and trouble so far, since what fits shows only at the end.
    page: Option<Mutex<Page>>,
    spinner: Mutex<Option<ProgressBar>>,
    hides_progress: AtomicBool,
    has_lost_output: AtomicBool,
}

impl Ui {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            format,
            is_all_notes: false,
            colours_results: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            colours_notes: AutoStream::choice(&io::stderr()) != ColorChoice::Never,
            page: (format == Format::Markdown).then(Mutex::default),
            spinner: Mutex::default(),
            hides_progress: AtomicBool::default(),
            has_lost_output: AtomicBool::default(),
        }
    }

    /// A way to show results where questions are asked.
    pub(crate) fn to_standard_error(&self) -> Self {
        self.stop_spinner();
        Self {
            is_all_notes: true,
            colours_results: self.colours_notes,
            ..Self::new(Format::Text)
        }
    }

    /// Prints `data` in the chosen format, or has `text` print it for people.
    pub(crate) fn result(&self, data: &impl Serialize, text: impl FnOnce()) -> Result<(), Error> {
        match self.format {
            Format::Text | Format::Markdown => text(),
            Format::Json => self.print_raw(&data::json(data)?),
            Format::Yaml => self.print_raw(&yaml(data)?),
        }
        Ok(())
    }

    pub(crate) fn print(&self, line: impl Into<Line>) {
        let line = line.into();
        if !self.on_page(|page| page.prose(&line)) {
            self.print_raw(&line.render(self.colours_results));
        }
    }

    pub(crate) fn heading(&self, line: Line) {
        if !self.on_page(|page| page.heading(&line)) {
            self.print(line);
        }
    }

    /// False if there is none.
    fn on_page(&self, write: impl FnOnce(&mut Page)) -> bool {
        let page = self.page.as_ref().map(Mutex::lock);
        (page.map(|mut page| write(&mut page))).is_some()
    }

    /// Once the command has said all that it will.
    pub(crate) fn print_page(&self) {
        self.on_page(|page| self.print_raw(&std::mem::take(page).finish()));
    }

    /// Work that goes on side by side is told apart by its threads' names.
    pub(crate) fn note(&self, line: impl Into<Line>) {
        let start = match std::thread::current().name() {
            None | Some("main") => Line::default(),
            Some(name) => Line::styled(DIM, format!("[{name}] ")),
        };
        self.note_raw(&start.join(line.into()).render(self.colours_notes));
    }

    pub(crate) fn warn(&self, message: impl Display) {
        self.trouble(NOTICE, "Warning", message);
    }

    pub(crate) fn error(&self, message: impl Display) {
        self.trouble(BAD.bold(), "Error", redact(&message.to_string()));
    }

    /// Why the command has not finished.
    pub(crate) fn waiting(&self, message: impl Display) {
        self.trouble(NOTICE, "Waiting", redact(&message.to_string()));
    }

    fn trouble(&self, style: Style, title: &str, message: impl Display) {
        let message = Line::default().plain(message);
        self.on_page(|page| page.trouble(title, &message));
        self.note(Line::styled(style, format!("{}: ", title.to_lowercase())).join(message));
    }

    pub(crate) fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    pub(crate) fn confirm(&self, question: &str) -> bool {
        let answer = self.ask(question, "y/N").to_lowercase();
        matches!(answer.as_str(), "y" | "yes")
    }

    /// The answer is empty if there is none.
    pub(crate) fn ask(&self, question: &str, suggestion: &str) -> String {
        let prompt = Line::styled(BOLD, question).plain(format!(" [{suggestion}]"));
        self.note_raw(&format!(
            "{} ",
            prompt.render(self.colours_notes).trim_end()
        ));
        let answer = io::stdin().lines().next().and_then(Result::ok);
        answer.unwrap_or_default().trim().to_owned()
    }

    /// Whether a result could not be written, other than to a reader that had stopped reading.
    pub(crate) fn has_lost_output(&self) -> bool {
        self.has_lost_output.load(Ordering::Relaxed)
    }

    /// For text that is already safe to print. A failure must not stop a promotion halfway.
    pub(crate) fn print_raw(&self, text: &str) {
        if self.is_all_notes {
            return self.note_raw(text);
        }
        self.stop_spinner();
        if io::stdout()
            .write_all(text.as_bytes())
            .is_err_and(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            self.has_lost_output.store(true, Ordering::Relaxed);
        }
    }

    fn note_raw(&self, text: &str) {
        self.stop_spinner();
        io::stderr().write_all(text.as_bytes()).ok();
    }
}
