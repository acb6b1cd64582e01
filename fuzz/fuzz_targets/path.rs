//! Any text is a path or an error, and a path prints as text that means the same.

#![no_main]

use libfuzzer_sys::fuzz_target;
use towpath_edit::Path;

fuzz_target!(|text: &str| {
    match Path::parse(text) {
        Ok(path) => {
            let printed = path.to_string();
            assert_eq!(Path::parse(&printed).ok(), Some(path), "{printed}");
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
