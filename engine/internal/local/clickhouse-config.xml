<!-- Written by citibike-tui at every start. -->
<clickhouse>
    <listen_host>127.0.0.1</listen_host>
    <tcp_port>{{.Port}}</tcp_port>
    <http_port>{{.HTTPPort}}</http_port>
    <path>{{html .Data}}/</path>
    <tmp_path>{{html .Data}}/tmp/</tmp_path>
    <user_files_path>{{html .Data}}/user_files/</user_files_path>
    <users_config>{{html .Data}}/users.xml</users_config>
    <access_control_path>{{html .Data}}/access/</access_control_path>
    <timezone>UTC</timezone>
    <logger>
        <level>warning</level>
        <console>1</console>
    </logger>
    <max_server_memory_usage_to_ram_ratio>0.6</max_server_memory_usage_to_ram_ratio>
    <mark_cache_size>268435456</mark_cache_size>
    <!-- clickhouse-local's own pool is so small that merges wait for each other. -->
    <background_schedule_pool_size>32</background_schedule_pool_size>
    <shutdown_wait_unfinished>1</shutdown_wait_unfinished>
    <max_table_size_to_drop>0</max_table_size_to_drop>
    <database_atomic_delay_before_drop_table_sec>5</database_atomic_delay_before_drop_table_sec>
    {{.Extra}}
</clickhouse>
