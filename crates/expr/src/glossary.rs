//! The names that a [`Host`](crate::Host) offers. The host answers from a table, and the reference
//! page is printed from the same one, so neither can have a name that the other lacks.

/// Some variables, functions or methods. `Answer` is how their host computes one.
pub struct Glossary<Answer: 'static>(pub &'static [Term<Answer>]);

pub struct Term<Answer> {
    /// As in `ctx`, `secret(name)` or `request.header(name)`.
    pub usage: &'static str,
    /// In Markdown.
    pub meaning: &'static str,
    /// An expression, and its result as JSON. The docs' tests evaluate it where it belongs.
    pub example: (&'static str, &'static str),
    pub answer: Answer,
}

impl<Answer> Glossary<Answer> {
    pub fn answer(&self, name: &str) -> Option<&'static Answer> {
        let term = self.0.iter().find(|term| term.name() == name)?;
        Some(&term.answer)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<Answer> {
        self.0.iter().map(Term::name)
    }

    /// For a [`section`].
    pub fn rows(&self) -> String {
        self.0.iter().map(Term::row).collect()
    }
}

impl<Answer> Term<Answer> {
    /// For a method, without its receiver.
    pub fn name(&self) -> &'static str {
        let callee = self.usage.split_once('(').map_or(self.usage, |it| it.0);
        callee.rsplit_once('.').map_or(callee, |it| it.1)
    }

    fn row(&self) -> String {
        let (usage, meaning, (example, result)) = (self.usage, self.meaning, self.example);
        format!("| `{usage}` | {meaning} | `{example}` | `{result}` |\n")
    }
}

/// A host's part of the reference page. `head` has its heading, and says what the examples assume.
pub fn section(head: &str, rows: &[String]) -> String {
    let columns = "| name | is | example | gives |\n|---|---|---|---|";
    format!("\n{head}\n\n{columns}\n{}", rows.concat())
}
