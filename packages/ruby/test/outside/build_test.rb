# frozen_string_literal: true

require_relative "../helper"
require "open3"

# The build on other platforms, as far as it goes with a stand-in for Cargo and this machine's make.
class BuildTest < Minitest::Test
  EXTCONF = File.expand_path("../../ext/triwire/extconf.rb", __dir__)

  # The library that it reports holds its own arguments and flags.
  CARGO = <<~RUBY.freeze
    #!#{RbConfig.ruby}
    require "json"
    files = ENV["FILES"].split.map { File.join(ARGV[ARGV.index("--target-dir") + 1], _1) }
    File.write(files.last, [*ARGV, ENV["RUSTFLAGS"]].join(" "))
    puts({ target: { name: "magnus_macros" }, filenames: ["libmagnus_macros.so"] }.to_json)
    puts({ target: { name: "triwire_ruby" }, filenames: files }.to_json)
  RUBY

  PLATFORMS = {
    "linux-gnu" => ["libtriwire_ruby.so", /diagnostics -g\z/],
    "freebsd14.1" => ["libtriwire_ruby.so", /diagnostics -g\z/],
    "linux-musl" => ["libtriwire_ruby.so", / -g -C target-feature=-crt-static\z/],
    "darwin24" => ["libtriwire_ruby.dylib", /-undefined,dynamic_lookup/],
    "mingw-ucrt" => ["libtriwire_ruby.dll.a triwire_ruby.dll", /--target x86_64-pc-windows-gnu/]
  }.freeze

  def test_each_platform_gets_its_settings_and_its_library
    PLATFORMS.each do |os, (files, settings)|
      Dir.mktmpdir { |folder| assert_match settings, install(folder, os, files) }
    end
  end

  private

  def install(folder, system, files)
    File.write("#{folder}/cargo", CARGO, perm: 0o755)
    environment = { "CARGO" => "#{folder}/cargo", "FILES" => files, "RUSTFLAGS" => "-g" }
    script = "require 'mkmf'; RbConfig::CONFIG.update('host_os' => '#{system}', 'host_cpu' => 'x64')"
    [[RbConfig.ruby, "-e", "#{script}; load ARGV[0]", EXTCONF], %w[make clean], %w[make],
     %W[make install sitearchdir=#{folder}/site]].each do |command|
      output, status = Open3.capture2e(environment, *command, chdir: folder)
      assert_predicate status, :success?, output
    end
    File.read("#{folder}/site/triwire/native.#{RbConfig::CONFIG["DLEXT"]}")
  end
end
