# frozen_string_literal: true

module Triwire
  VERSION = "0.1.0"
end
