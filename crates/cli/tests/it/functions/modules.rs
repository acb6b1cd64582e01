//! Functions that are WebAssembly modules.

use super::{APP, package, refused};

/// Prints its input with each `:v0` made `:v5`, and then does `last`.
pub(crate) fn module(last: &str) -> Vec<u8> {
    let text = format!(
        r#"(module
          (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
          (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
          (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
          (memory (export "memory") 1)
          ;; One buffer, of the byte at 18. The two bytes before it are the ones read last.
          (data (i32.const 0) "\12\00\00\00\01\00\00\00")
          (func (export "_start")
            (block $end (loop $next
              (i32.store16 (i32.const 16) (i32.load16_u (i32.const 17)))
              (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))
              (br_if $end (i32.eqz (i32.load (i32.const 8))))
              (if (i32.eq (i32.load (i32.const 16)) (i32.const 0x30763a))
                (then (i32.store8 (i32.const 18) (i32.const 0x35))))
              (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
              (br $next)))
            {last}))"#
    );
    wat::parse_str(text).unwrap()
}

const PIPELINE: &str = "{mutators: [image: registry.example/bump]}";

#[test]
fn a_module_stands_in_for_an_image_even_where_commands_are_restricted() {
    let user = package(PIPELINE);
    user.write("bump.wasm", module(""));
    user.ok("fn render work --map bump=bump.wasm --restricted");
    assert_eq!(user.read("work/app.yaml"), APP.replace("v0", "v5"));

    let user = package(PIPELINE);
    user.write("work/tools/bump.wasm", module(""));
    let step = "- {uses: kpt-render, config: {path: ., functions: [{image: bump, module: tools/bump.wasm}]}}";
    user.steps(step).exits(0);
    assert_eq!(user.read("work/app.yaml"), APP.replace("v0", "v5"));
}

#[test]
fn a_faulty_module_changes_no_file() {
    let user = package(PIPELINE);
    let command = "fn render work --map bump=bump.wasm";
    refused(&user, command).says("cannot get the module `bump.wasm`");
    user.write("bump.wasm", module("(call $exit (i32.const 2))"));
    refused(&user, command).says("exited with status 2");
    user.write("bump.wasm", module("(loop $again (br $again))"));
    refused(&user, &format!("{command} --timeout 1s")).says("did not end in time");
}
