AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - "**/node_modules/**/*"
    - "**/target/**/*"

Layout/LineLength:
  Max: 110

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

# A test is one scenario with its data, and reads worse when it is cut up.
Metrics:
  Exclude:
    - "packages/ruby/test/**/*"
