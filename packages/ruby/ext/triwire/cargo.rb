# frozen_string_literal: true

require "fileutils"
require "json"
require "rbconfig"
require "shellwords"

module Triwire
  # Builds the extension for the Ruby that is running. The crate rb-sys links it to that Ruby where that is
  # needed, and what is left here are the settings that a crate cannot make.
  module Cargo
    CONFIG = RbConfig::CONFIG
    LIBRARY = "native.#{CONFIG["DLEXT"]}".freeze
    # Rust's default on Windows is the compiler of Microsoft, whose libraries do not link to a MinGW Ruby.
    MINGW_TARGETS = { "x64" => "x86_64-pc-windows-gnu", "x86_64" => "x86_64-pc-windows-gnu",
                      "aarch64" => "aarch64-pc-windows-gnullvm" }.freeze

    class << self
      # Builds in `target`, and puts LIBRARY in `folder`.
      def build(target, folder)
        report = IO.popen(environment, command(target), encoding: "UTF-8", &:read)
        abort "triwire could not be built. It needs Rust 1.89 or later, and libclang" unless success?
        FileUtils.mkdir_p(folder)
        FileUtils.install(library(report), File.join(folder, LIBRARY))
      rescue Errno::ENOENT => e
        abort "triwire is built with Rust's cargo, which must be on the PATH: #{e.message}"
      end

      private

      def success? = Process.last_status.success?

      def command(target)
        [ENV.fetch("CARGO", "cargo"), "rustc", "--release", "--locked", "--lib", "--target-dir", target,
         "--manifest-path", File.join(__dir__, "Cargo.toml"), "--message-format=json-render-diagnostics",
         *platform_arguments]
      end

      def platform_arguments
        case CONFIG["host_os"]
        # Ruby's own symbols are found when it loads the library, as they are by default with ELF.
        when /darwin/ then %w[-- -C link-arg=-Wl,-undefined,dynamic_lookup]
        when /mingw/
          default = MINGW_TARGETS.fetch(CONFIG["host_cpu"], "i686-pc-windows-gnu")
          ["--target", ENV.fetch("CARGO_BUILD_TARGET", default)]
        else []
        end
      end

      def environment
        headers = ["-idirafter", File.join(__dir__, "compat")].shelljoin
        settings = { "RUBY" => RbConfig.ruby, **extended("BINDGEN_EXTRA_CLANG_ARGS", headers) }
        return settings unless CONFIG["host_os"].include?("musl")

        # With musl linked statically, which is Rust's default, there are no shared libraries.
        settings.merge(extended("RUSTFLAGS", "-C target-feature=-crt-static"))
      end

      def extended(variable, more) = { variable => [*ENV.fetch(variable, nil), more].join(" ") }

      # Its name and its folder differ between platforms, so Cargo is asked.
      def library(report)
        artifacts = report.lines.grep(/\A\{/).map { |line| JSON.parse(line) }
        artifacts.find { |it| it["filenames"] && it.dig("target", "name") == "triwire_ruby" }
                 .fetch("filenames").grep(/\.(so|dylib|dll)\z/).first
      end
    end
  end
end
