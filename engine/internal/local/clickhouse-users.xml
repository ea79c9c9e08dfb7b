<!-- Written by citibike-tui at every start. -->
<clickhouse>
    <profiles>
        <default>
            <!-- The engine starts the views that are wanted. -->
            <stop_refreshable_materialized_views_on_startup>1</stop_refreshable_materialized_views_on_startup>
        </default>
    </profiles>
    <users>
        {{- if .Program.Library}}
        <!-- libchdb's own statements run as this user, and use up its quota for good. -->
        <default>
            <password></password>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
            <quota>host</quota>
            <grants>
                <query>GRANT SYSTEM LISTEN ON *.*</query>
                <query>GRANT SELECT ON system.numbers</query>
            </grants>
        </default>
        {{- end}}
        <citibike>
            <password_sha256_hex>{{.PasswordHash}}</password_sha256_hex>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
            <access_management>1</access_management>
            <named_collection_control>1</named_collection_control>
        </citibike>
    </users>
    <quotas>
        <default></default>
        <host>
            <interval>
                <duration>2147483647</duration>
                <queries>2</queries>
            </interval>
        </host>
    </quotas>
</clickhouse>
