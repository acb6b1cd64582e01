//! Texts with every layout that a format allows, for random edits to start from.

use towpath_edit::Format;

pub(super) fn samples(format: Format) -> &'static [&'static str] {
    match format {
        Format::Json => &[JSON, r#"{"a":[1,{"b":[]}],"c":{}}"#],
        Format::Toml => &[TOML, "[a.b]\nc = 1\n", "[[a]]\n[[a]]\n", ""],
        Format::Hcl => &[HCL, "a = {}\nb = []\n", ""],
        Format::Env => &[ENV, ""],
        Format::Properties => &[PROPERTIES, ""],
        Format::Yaml => &[],
    }
}

const JSON: &str = r#"// note
{
  "a": [1, 2 , /* note */ 3,],
  "b": { // note
    // note
    "a": null, // note
    "b": [ ], "c": {
    },
    "d" : "x" /* note */
  },
  "c": [ 1
       , {"a": 1, "b": [true]} // note
       , 3
  ],
  "d": [{
    "a": 1
  }, {
    "a": 2,
  }],
  "e": [
    1, 2, // note
    3, 4
    // note
  ]
}
"#;

const TOML: &str = r#"# note
a.a = 1 # note
b = [
  1, # note
  [2, 3], { a = 'x' },
]
a.b.c = """
x"""

# note
[c.a]
  a   = { a.a = 1, b = [], a.b = {} }
  b.a = '''x'''

[[d]] # note
a = true
[d.b]
# note

[e]
[[d]]
[[d.a]]
a = 1

[c.a.b.c]
[a.c]
a = "x"
# note
"#;

const HCL: &str = r#"# note
x = [1, 2] // note
y = {
  a = 1, b = f(2)
  c : "x" # note
  d = <<-E
    x
  E
}

a "a" "b" { # note
  a    = [
    { a = 1 }, /* note */
    "${var.x}-y"
  ]
  b {}

  c { a = 1 }
  /* note */ d = { a = null, }
}

b {
  a = <<E
x
E
}
a "b" "a" {
}
b /* note */ {
  # note
}
"#;

const ENV: &str = "# note\na=1 # note\n\nexport b=\"x\ny\"\n  c='x'\nd=\n# note\n";

const PROPERTIES: &str = "# note\na=1\n\nb : x\\\n   y\n  c x\nd\n! note\n";
