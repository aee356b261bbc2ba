# frozen_string_literal: true

require "fileutils"
require "rbconfig"
require "shellwords"

module Triwire
  # Builds the extension for the Ruby that is running.
  module Cargo
    MACOS = RbConfig::CONFIG["host_os"].include?("darwin")

    # Builds in `target`, and puts the library where `require "triwire/native"` finds it under `folder`.
    def self.build(target, folder)
      manifest = File.join(__dir__, "Cargo.toml")
      command = %W[rustc --release --locked --manifest-path #{manifest} --target-dir #{target} --lib]
      command += %w[-- -C link-arg=-Wl,-undefined,dynamic_lookup] if MACOS
      built = system(environment, ENV.fetch("CARGO", "cargo"), *command, out: :err)
      abort "triwire is built with Rust's cargo, which is not on the PATH" if built.nil?
      abort "triwire could not be built. It needs Rust 1.89 or later, and libclang" unless built

      library = File.join(target, "release", "libtriwire_ruby.#{MACOS ? "dylib" : "so"}")
      FileUtils.mkdir_p(File.join(folder, "triwire"))
      FileUtils.install(library, File.join(folder, "triwire", "native.#{RbConfig::CONFIG["DLEXT"]}"))
    end

    def self.environment
      headers = ["-idirafter", File.join(__dir__, "compat")].shelljoin
      { "RUBY" => RbConfig.ruby,
        "BINDGEN_EXTRA_CLANG_ARGS" => "#{ENV.fetch("BINDGEN_EXTRA_CLANG_ARGS", "")} #{headers}" }
    end
    private_class_method :environment
  end
end
