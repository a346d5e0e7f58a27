//! Gives the library the name that programs linked against Intel's ask for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A thread that has called the library runs a little of its code when it ends, which may be after `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libocloc.so,-z,nodelete");
}
