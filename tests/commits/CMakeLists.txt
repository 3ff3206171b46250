foreach(script history names shards)
  symtest_script_tests(${script}.sh)
endforeach()
