//! The input is a line of choices, one byte each, and then a file. The first choice is the format,
//! and each three after it are an edit: what to do, where, and with which value.
//!
//! An edit that fails must change nothing. After one that succeeds the file must parse, and undoing
//! the splices must restore the text.

#![no_main]

use libfuzzer_sys::fuzz_target;
use towpath_edit::{Change, Data, Editor, Format, Missing, Node, Path, Value, read};

const MAX_EDITS: usize = 4;
const STRINGS: [&str; 12] = [
    "x",
    "",
    "1.10",
    "no",
    " é ",
    "a: b # c",
    "a\nb\n",
    "\"'\\",
    "${a} %{b}",
    "[a, {b}]",
    "\r\t\0",
    "a.b=c",
];

fn pick<T: Clone>(choices: &[T], choice: u8) -> T {
    choices[usize::from(choice) % choices.len()].clone()
}

fn value(choice: u8) -> Value {
    let text = pick(&STRINGS, choice / 8);
    let list = Value::List(vec![text.into(), Value::Bool(true)]);
    match choice % 8 {
        0 => Value::Null,
        1 => Value::Number(choice.to_string()),
        2 => pick(
            &[Value::List(Vec::new()), Value::Map(Vec::new())],
            choice / 8,
        ),
        3 => list,
        4 => Value::Map(vec![
            (text.to_owned(), text.into()),
            ("list".to_owned(), list),
        ]),
        _ => text.into(),
    }
}

/// As many paths as one byte can choose from.
fn collect_paths(node: &Node, path: Path, paths: &mut Vec<Path>) {
    if paths.len() > usize::from(u8::MAX) {
        return;
    }
    paths.push(path.clone());
    match &node.data {
        Data::List(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_paths(item, path.clone().index(index), paths);
            }
        }
        Data::Map(entries) => {
            for entry in entries.iter() {
                collect_paths(&entry.value, path.clone().key(&entry.key), paths);
            }
        }
        _ => {}
    }
}

fn undo(text: &str, changes: &[Change]) -> String {
    let mut text = text.to_owned();
    for splice in changes.iter().flat_map(|change| &change.splices).rev() {
        let range = splice.at..splice.at + splice.inserted.len();
        assert_eq!(text[range.clone()], splice.inserted);
        text.replace_range(range, &splice.removed);
    }
    text
}

fn edit(editor: &mut Editor, [action, place, content]: [u8; 3]) {
    let document = usize::from(action / 8) % editor.document_count();
    let mut paths = Vec::new();
    match editor.get(document, &Path::root()).as_deref() {
        Ok([root]) => collect_paths(root, Path::root(), &mut paths),
        _ => paths.push(Path::root()),
    }
    let path = pick(&paths, place);
    let below = |suffix: &str| {
        let text = format!("{}.{suffix}", path.to_string().trim_end_matches('.'));
        Path::parse(&text).unwrap_or_else(|_| path.clone())
    };
    let (before, value) = (editor.text().to_owned(), value(content));
    let result = match action % 8 {
        0 => editor.set(document, &path, &value, Missing::Refuse),
        1 => editor.set(document, &below("*"), &value, Missing::Refuse),
        2 => editor.set(
            document,
            &path.clone().key(pick(&STRINGS, content)),
            &value,
            Missing::Create,
        ),
        3 => editor.set(document, &below("new.deep"), &value, Missing::Create),
        4 => editor.set(document, &below("-1"), &value, Missing::Create),
        5 => editor.delete(document, &below("*"), Missing::Skip),
        _ => editor.delete(document, &path, Missing::Refuse),
    };
    match result {
        Ok(changes) => {
            let after = editor.text();
            read(editor.format(), after).expect(after);
            assert_eq!(undo(after, &changes), before);
        }
        Err(error) => assert_eq!(editor.text(), before, "{error}"),
    }
}

fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(2, |byte| *byte == b'\n');
    let (Some([format, edits @ ..]), Some(Ok(text))) =
        (parts.next(), parts.next().map(str::from_utf8))
    else {
        return;
    };
    let Ok(mut editor) = Editor::new(pick(&Format::ALL, *format), text) else {
        return;
    };
    assert_eq!(editor.text(), text);
    for choices in edits.as_chunks().0.iter().take(MAX_EDITS) {
        edit(&mut editor, *choices);
    }
});
