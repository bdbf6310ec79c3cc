fn main() {
    // `include_dir!` cannot tell Cargo which files it read.
    println!("cargo::rerun-if-changed=charts");
}
